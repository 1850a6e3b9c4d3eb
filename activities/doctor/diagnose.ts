import type { Backend } from "../../infra/backend.ts";
import { type LoadedConfig, watchConfig } from "../../infra/config/live-config.ts";
import { scrub } from "../../infra/log.ts";
import { readSettings } from "../../infra/settings.ts";
import type { Diagnosis, Finding } from "../../schema/doctor.ts";
import { completeConfig } from "../complete-config.ts";
import { callLive } from "./call-live.ts";
import { checkDatabase, checkHome, checkWorkflowService } from "./check-services.ts";
import { failed, messageOf, ok } from "./check.ts";
import { checks } from "./checks.ts";

const checkMs = 15_000;

interface Options {
  /** Its config is checked when the file's is bad, and its log and budgets take the live call. */
  server?: Backend;
  live: boolean;
  model: string | undefined;
}

async function attempt(subject: string, check: (signal: AbortSignal) => Promise<Finding[]> | Finding[]) {
  const late = new AbortController();
  using _deadline = setTimeout(() => late.abort(new Error(`It took more than ${checkMs / 1000} seconds.`)), checkMs);
  const timedOut = new Promise<never>((_, reject) =>
    late.signal.addEventListener("abort", () => reject(late.signal.reason)),
  );
  try {
    return await Promise.race([check(late.signal), timedOut]);
  } catch (error) {
    return [failed(subject, `The check did not finish: ${messageOf(error)}`, `Correct the settings for ${subject}.`)];
  }
}

async function readConfig(path: string | undefined): Promise<{ finding: Finding; config?: LoadedConfig }> {
  try {
    const live = await watchConfig(path, completeConfig);
    await live.close();
    return { finding: ok("config", path ?? "There is no config file, so the defaults apply."), config: live.current };
  } catch (error) {
    return { finding: failed("config", messageOf(error), "Correct it. A running server keeps its last good config.") };
  }
}

/** Checks the installation that this process's environment describes. It changes nothing, and needs no server. */
export async function diagnose({ server, live, model }: Options): Promise<Diagnosis> {
  const { home, configPath } = readSettings();
  const services = [
    attempt("data folder", () => checkHome(home)),
    attempt("postgres", () => checkDatabase(home)),
    attempt("temporal", () => checkWorkflowService(home)),
  ];
  const { finding, config = server?.config.current } = await readConfig(configPath);
  const rest = config
    ? [
        ...Object.entries(checks).map(([name, check]) => attempt(name, (signal) => check({ home, config, signal }))),
        live ? callLive(config, model, server) : [],
      ]
    : [];
  const findings = [finding, ...(await Promise.all([...services, ...rest])).flat()];
  return {
    ok: findings.every(({ status }) => status !== "failed"),
    findings: findings.map((each) => ({ ...each, message: scrub(each.message) })),
  };
}

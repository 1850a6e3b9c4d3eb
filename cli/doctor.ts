import { createServer } from "node:net";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { failed, messageOf, warning } from "../activities/doctor/check.ts";
import { PerdureError } from "../api/client/index.ts";
import { readSettings } from "../infra/settings.ts";
import type { Diagnosis, Finding } from "../schema/doctor.ts";
import { api } from "./connect.ts";
import { isUnreachable } from "./exit-codes.ts";
import { globalOptions, inert, note } from "./output.ts";

const healthMs = 5000;

export interface DoctorOptions {
  live?: boolean;
  model?: string;
}

/** Why the server gave no diagnosis, and whether one could start. */
async function checkServer(error: Error): Promise<Finding> {
  if (!isUnreachable(error)) {
    const fix = "Set PERDURE_API_KEY to the admin key, and PERDURE_URL or PERDURE_PORT to Perdure's address.";
    return failed("server", `The server gave no diagnosis: ${error.message}`, fix);
  }
  const { host, port } = readSettings();
  const probe = createServer();
  try {
    if (!process.env.PERDURE_URL) await once(probe.listen(port, host), "listening");
    return warning("server", "No server answers, so these checks ran here.", 'Run "perdure start".');
  } catch (cause) {
    const fix = "Stop what listens there, or set PERDURE_PORT or PERDURE_HOST.";
    return failed("server", `No server answers, and none could start: ${messageOf(cause)}`, fix);
  } finally {
    probe.close();
  }
}

/** A running server knows best what it can reach. Without one, the same checks run in this process. */
async function examine({ live = false, model }: DoctorOptions): Promise<Diagnosis> {
  try {
    // A frozen server accepts connections and answers none.
    const silent = new PerdureError(0, "unreachable", "The server is silent.");
    const silence = sleep(healthMs, undefined, { ref: false }).then(() => Promise.reject(silent));
    await Promise.race([api().request("get", "/healthz"), silence]);
    return await api().get("/v1/admin/doctor", { query: { live: `${live}`, model } });
  } catch (error) {
    if (error instanceof PerdureError && error.message.startsWith("model:")) throw error;
    const server = await checkServer(error as Error);
    const { ok, findings } = await (await import("../activities/doctor/diagnose.ts")).diagnose({ live, model });
    return { ok: ok && server.status !== "failed", findings: [server, ...findings] };
  }
}

const describe = ({ status, subject, message, fix }: Finding) =>
  `${status.padEnd(8)}${subject}: ${message}${fix ? `\n        Fix: ${fix}` : ""}`;

/** The live call alone. If it came to none, the other findings say why. */
function onlyTheCall(diagnosis: Diagnosis): Diagnosis {
  const findings = diagnosis.findings.filter(({ subject }) => subject.startsWith("live call"));
  return findings.length > 0 ? { ok: findings.every(({ status }) => status !== "failed"), findings } : diagnosis;
}

export const testModel = (model?: string) => doctor({ live: true, model }, onlyTheCall);

export async function doctor(options: DoctorOptions, pick = (diagnosis: Diagnosis) => diagnosis): Promise<void> {
  if (process.stderr.isTTY) note("Checking …");
  const diagnosis = pick(await examine(options));
  const text = globalOptions.json ? JSON.stringify(diagnosis) : diagnosis.findings.map(describe).join("\n");
  // A check that timed out may still hold a socket.
  process.stdout.write(`${inert(text)}\n`, () => process.exit(diagnosis.ok ? 0 : 1));
}

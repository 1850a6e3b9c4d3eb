import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { writeHomeFile } from "../infra/embedded/process-record.ts";
import { findServices, startServices } from "../infra/embedded/services.ts";
import { adminKeyFile, apiUrlFile, readSettings, SetupError } from "../infra/settings.ts";

interface Parts {
  services?: boolean;
  api?: boolean;
  worker?: boolean;
}

function banner(url: string, link: string, home: string, uiUrl: string | undefined, model: string | undefined): string {
  const key = process.env.PERDURE_API_KEY
    ? "$PERDURE_API_KEY"
    : `$(cat '${join(home, adminKeyFile).replaceAll("'", "'\\''")}')`;
  const demo = model?.startsWith("demo/") ? " (a script; set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY)" : "";
  const rows = Object.entries({
    Console: link,
    API: url,
    "Temporal UI": uiUrl,
    Data: home,
    Model: model && model + demo,
  });
  return [
    "\nPerdure is ready.\n",
    ...rows.flatMap(([name, value]) => (value ? [`  ${name.padEnd(12)} ${value}`] : [])),
    "\nOpen the console, whose link signs you in once, or send a first message:\n",
    `  curl -N ${url}/v1/chat -H "Authorization: Bearer ${key}" -d '{"content":"Hello"}'\n`,
  ].join("\n");
}

/** Resolves at the first SIGINT or SIGTERM. One that comes well after it ends the process at once. */
function askedToStop(): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  let first: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      // npm passes on the Ctrl-C that the terminal has already sent.
      if (first && Date.now() - first > 1000) process.exit(130);
      first ??= Date.now();
      resolve();
    });
  }
  // Killing npm should not leave its server behind.
  const parent = process.ppid;
  if (process.env.npm_lifecycle_event) setInterval(() => process.ppid !== parent && resolve(), 250).unref();
  return promise;
}

/** Runs the parts of Perdure until the process is told to stop, then stops them in the reverse order. */
export async function serve(parts: Parts): Promise<never> {
  // With much memory to spare, V8 lets each heap reach four times its live size before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  // For the threads that start from here on, whose young objects would otherwise take over 100 MB each.
  setFlagsFromString("--max-semi-space-size=8");
  const settings = readSettings();
  const { home } = settings;
  const stopAsked = askedToStop();
  const stops: (() => Promise<unknown>)[] = [];
  let exitCode = 0;

  // The services start while the code loads.
  const services = parts.services ? startServices(home) : Promise.resolve(async () => {});
  stops.push(async () => (await services.catch(() => undefined))?.());

  async function start(): Promise<void> {
    const loading = (async () => {
      const { completeConfig } = await import("../activities/complete-config.ts");
      const { watchConfig } = await import("../infra/config/live-config.ts");
      return Promise.all([
        watchConfig(settings.configPath, completeConfig),
        import("../infra/backend.ts"),
        import("../activities/routing/models.ts"),
        parts.api ? import("../api/server.ts") : undefined,
        parts.worker ? import("../workers/worker.ts").then(({ prepareWorker }) => prepareWorker(home)) : undefined,
      ]);
    })();
    const [[config, { openBackend }, { chooseModel }, server, startWorker]] = await Promise.all([loading, services]);

    const expectedModel = (turn: Parameters<typeof chooseModel>[1]) => chooseModel(config.current, turn);
    const backend = await openBackend({ ...findServices(home), home, config, expectedModel });
    stops.push(() => backend.close());
    const api = await server?.startApi(backend, settings);
    if (api) stops.push(() => api.stop());
    if (api && parts.services) {
      mkdirSync(home, { recursive: true, mode: 0o700 });
      writeHomeFile(home, apiUrlFile, api.url);
    }
    const worker = await startWorker?.(backend);
    if (worker) stops.push(() => worker.stop());

    const model = expectedModel({ agent: "main", model: null, sessionModel: null });
    // Further replicas write to collected logs, which are no place for a way in.
    const link = (parts.services && (await api?.signInLink())) || api?.url;
    console.log(api && link ? banner(api.url, link, home, backend.temporal.uiUrl, model) : "The worker is ready.");
    await (worker?.stopped ?? stopAsked);
  }

  try {
    await Promise.race([start(), stopAsked]);
  } catch (error) {
    console.error(error instanceof SetupError ? error.message : error);
    exitCode = 1;
  }
  setTimeout(
    () => console.error("Waiting for running calls to finish. Press Ctrl-C again to stop at once."),
    2000,
  ).unref();
  for (const stop of stops.toReversed()) await stop().catch((error) => console.error(error));
  process.exit(exitCode);
}

import { createServer } from "node:net";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { failed, messageOf, warning } from "../activities/doctor/check.ts";
import { readSettings, SetupError } from "../infra/settings.ts";
import type { Diagnosis, Finding } from "../schema/doctor.ts";
import { request, requestJson, Unreachable } from "./connect.ts";

const healthMs = 5000;

export interface DoctorOptions {
  live?: boolean;
  model?: string;
  json?: boolean;
}

/** Why the server gave no diagnosis, and whether one could start. */
async function checkServer(error: Error): Promise<Finding> {
  if (!(error instanceof Unreachable)) {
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
  const query = new URLSearchParams({ live: String(live), ...(model && { model }) });
  try {
    // A frozen server accepts connections and answers none.
    const silence = sleep(healthMs, undefined, { ref: false }).then(() => Promise.reject(new Unreachable()));
    await Promise.race([request("GET", "/healthz"), silence]);
    return await requestJson<Diagnosis>("GET", `/v1/admin/doctor?${query.toString()}`);
  } catch (error) {
    if (error instanceof SetupError && error.message.startsWith("model:")) throw error;
    const server = await checkServer(error as Error);
    const { ok, findings } = await (await import("../activities/doctor/diagnose.ts")).diagnose({ live, model });
    return { ok: ok && server.status !== "failed", findings: [server, ...findings] };
  }
}

const describe = ({ status, subject, message, fix }: Finding) =>
  `${status.padEnd(8)}${subject}: ${message}${fix ? `\n        Fix: ${fix}` : ""}`;

export async function doctor(options: DoctorOptions): Promise<void> {
  const diagnosis = await examine(options);
  const text = options.json ? JSON.stringify(diagnosis, null, 2) : diagnosis.findings.map(describe).join("\n");
  // A check that timed out may still hold a socket.
  process.stdout.write(`${text}\n`, () => process.exit(diagnosis.ok ? 0 : 1));
}

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { runningProcess } from "../../infra/embedded/process-record.ts";
import { isObtainable } from "../../infra/embedded/programs.ts";
import { findServices } from "../../infra/embedded/services.ts";
import { guardSecrets } from "../../infra/log.ts";
import { outsideTemporal } from "../../infra/temporal/settings.ts";
import type { Finding } from "../../schema/doctor.ts";
import { checkPostgres } from "./check-postgres.ts";
import { checkTemporal } from "./check-temporal.ts";
import { failed, messageOf, ok, warning } from "./check.ts";

export function checkHome(home: string): Finding[] {
  let nearest = home;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is a file.`);
    accessSync(nearest, constants.W_OK);
    return [ok("data folder", home)];
  } catch (error) {
    return [failed("data folder", messageOf(error), "Set PERDURE_HOME to a folder that this user can write to.")];
  }
}

function notStarted(name: "postgres" | "temporal", variable: string): Finding[] {
  if (isObtainable(name)) return [warning(name, "The embedded server is not running.", 'Run "perdure start".')];
  const fix = `Install micromamba, or point ${variable} at a server of your own.`;
  return [failed(name, "Its programs are not installed, and there is no conda client to install them with.", fix)];
}

/** Nothing while the embedded server is not running. */
export function databaseUrlOf(home: string): string | undefined {
  const url = process.env.PERDURE_DATABASE_URL || (runningProcess(home, "perdure") && findServices(home).databaseUrl);
  if (url) guardSecrets(URL.parse(url)?.password);
  return url || undefined;
}

export async function checkDatabase(home: string): Promise<Finding[]> {
  const url = databaseUrlOf(home);
  return url ? checkPostgres(url) : notStarted("postgres", "PERDURE_DATABASE_URL");
}

export async function checkWorkflowService(home: string): Promise<Finding[]> {
  const outside = process.env.TEMPORAL_ADDRESS;
  if (!outside && !runningProcess(home, "perdure")) return notStarted("temporal", "TEMPORAL_ADDRESS");
  const settings = outside ? outsideTemporal(outside) : findServices(home).temporal;
  guardSecrets(settings.apiKey);
  return checkTemporal(settings);
}

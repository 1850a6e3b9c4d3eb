import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { runningProcess } from "../../infra/embedded/process-record.ts";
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

const notStarted = (name: string) => [warning(name, "The embedded server is not running.", 'Run "perdure start".')];

export async function checkDatabase(home: string): Promise<Finding[]> {
  const outside = process.env.PERDURE_DATABASE_URL;
  if (!outside && !runningProcess(home, "perdure")) return notStarted("postgres");
  const url = outside || findServices(home).databaseUrl;
  guardSecrets(URL.parse(url)?.password);
  return checkPostgres(url);
}

export async function checkWorkflowService(home: string): Promise<Finding[]> {
  const outside = process.env.TEMPORAL_ADDRESS;
  if (!outside && !runningProcess(home, "perdure")) return notStarted("temporal");
  const settings = outside ? outsideTemporal(outside) : findServices(home).temporal;
  guardSecrets(settings.apiKey);
  return checkTemporal(settings);
}

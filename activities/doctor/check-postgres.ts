import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type postgres from "postgres";
import { connectPostgres } from "../../infra/postgres/connect.ts";
import type { Finding } from "../../schema/doctor.ts";
import { failed, messageOf, ok } from "./check.ts";

const notifyWaitMs = 2000;

const poolerFix =
  "Point PERDURE_DATABASE_URL at Postgres itself, or at a pooler in session mode. One in transaction mode drops " +
  "LISTEN. PgBouncer also needs idle_in_transaction_session_timeout among its ignore_startup_parameters.";

function fixFor(error: unknown): string {
  const code = String((error as { code?: unknown }).code);
  if (code.startsWith("28")) return "Correct the user and the password in PERDURE_DATABASE_URL.";
  if (code === "3D000") return "Create the database, or correct its name in PERDURE_DATABASE_URL.";
  if (code === "08P01") return poolerFix;
  return "Start Postgres, or correct the host and the port in PERDURE_DATABASE_URL.";
}

/** The two use separate connections, as two of Perdure's processes would. */
async function checkListen(listener: postgres.Sql, sender: postgres.Sql): Promise<Finding> {
  const channel = `doctor_${randomUUID().replaceAll("-", "")}`;
  const heard = Promise.withResolvers<boolean>();
  try {
    await listener.listen(channel, () => heard.resolve(true));
    await sender.notify(channel, "");
  } catch (error) {
    return failed("postgres listen", `LISTEN or NOTIFY was refused: ${messageOf(error)}`, poolerFix);
  }
  return (await Promise.race([heard.promise, sleep(notifyWaitMs, false, { ref: false })]))
    ? ok("postgres listen", "A notification reached its listener.")
    : failed("postgres listen", "A notification never reached its listener, so streams and cancels lag.", poolerFix);
}

export async function checkPostgres(databaseUrl: string): Promise<Finding[]> {
  const host = URL.parse(databaseUrl)?.host;
  if (host === undefined) {
    return [failed("postgres", "PERDURE_DATABASE_URL is not a URL.", "Use postgres://USER:PASSWORD@HOST:5432/NAME.")];
  }
  const [sql, listener] = [connectPostgres(databaseUrl), connectPostgres(databaseUrl)];
  try {
    const [server] = await sql<{ version: string; writable: boolean }[]>`
      select current_setting('server_version') as version,
        not pg_is_in_recovery() and has_schema_privilege(current_schema(), 'create') as writable`;
    if (!server!.writable) {
      const fix = "Use the primary server, and a user who may create tables in the schema.";
      return [failed("postgres", `Perdure cannot create its tables at ${host}.`, fix)];
    }
    return [ok("postgres", `Postgres ${server!.version} answers at ${host}.`), await checkListen(listener, sql)];
  } catch (error) {
    return [failed("postgres", `Could not connect to ${host}: ${messageOf(error)}`, fixFor(error))];
  } finally {
    await Promise.all([sql.end({ timeout: 0 }), listener.end({ timeout: 0 })]);
  }
}

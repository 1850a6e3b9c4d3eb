import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";
import type { Backend } from "../../infra/backend.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { reconcileRows } from "../../infra/reconciler/rows.ts";
import { deleteSession } from "../../infra/stores/sessions.ts";
import { installedFolder } from "../skills/find-skills.ts";
import { storageOf } from "../workspace/workspace.ts";
import { eraseTraces } from "./erase-traces.ts";
import { stopWork, terminateWorkflows } from "./stop-work.ts";

/** Package managers leave folders that are read-only. `chmod -R` follows no link inside them. */
async function removeFolder(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  await promisify(execFile)("chmod", ["-R", "u+rwX", folder]).catch(() => {});
  await rm(folder, { recursive: true, force: true });
}

/** Asks the catalogue, so that a new table with a `user_id` is covered. The suspension lasts until the end. */
async function deleteRows(sql: Sql, userId: string): Promise<void> {
  // Or a request that ends meanwhile would add a new total.
  await sql`delete from model_requests where user_id = ${userId} and duration_ms is null`;
  const tables = await sql<{ name: string }[]>`
    select relname as name from pg_class c join pg_attribute a on a.attrelid = c.oid
    where attname = 'user_id' and relkind = 'r' and relname <> 'suspensions'
      and relnamespace = current_schema()::regnamespace order by c.oid desc`;
  for (const { name } of tables) {
    // Calls have no index by user, which every step would pay for. They go ahead of their turns.
    const theirs =
      name === "tool_calls"
        ? sql`turn_id in (select id from turns where user_id = ${userId})`
        : sql`user_id = ${userId}`;
    const some = () => sql`delete from ${sql(name)} where ctid = any (array(
      select ctid from ${sql(name)} where ${theirs} limit 2000))`;
    while ((await some()).count > 0);
  }
}

/** Each step can be repeated, and the rows that name a schedule or a folder outlive it. */
async function carryOn(backend: Backend, userId: string): Promise<unknown> {
  const { db, home } = backend;
  const { sql } = db;
  if (!(await stopWork(backend, userId))) return sql`update user_deletions set check_at = now() where id = ${userId}`;
  type Ids = { id: string }[];
  const sessions = await sql<Ids>`select id from sessions where user_id = ${userId} and parent_id is null`;
  for (const { id } of sessions) await deleteSession(db, userId, id);
  await terminateWorkflows(backend, userId);
  await eraseTraces(sql, userId);
  const workspaces = await sql<Ids>`select id from workspaces where user_id = ${userId}`;
  for (const { id } of workspaces) await removeFolder(storageOf(home, id));
  await removeFolder(installedFolder(home, userId));
  await deleteRows(sql, userId);
  return sql.batch([
    sql`delete from users where id = ${userId}`,
    sql`delete from suspensions where user_id = ${userId}`,
    sql`delete from user_deletions where id = ${userId}`,
  ]);
}

export const reconcileUserDeletions = (backend: Backend): (() => Promise<void>) =>
  reconcileRows<{ id: string }>(backend.db.sql, "user_deletions", ({ id }) => carryOn(backend, id));

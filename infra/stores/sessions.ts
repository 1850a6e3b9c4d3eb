import type { Page } from "../../schema/common.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import type { NewSessionFields, Session, SessionFields, SessionQuery } from "../../schema/session.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";
import { liveTree, wakeTree } from "./batch-control.ts";
import { ensureUser } from "./keys.ts";
import { ownAndJoined } from "./in-sight.ts";
import { one, paged, type Scope, visible } from "./scope.ts";
import { chooseWorkspace } from "./workspaces.ts";

const sessions = (sql: Sql, scope: Scope, ordinal = "ordinal") => sql`
  select ${sql(ordinal)} as ordinal, id, user_id, agent, model, runtime, coalesce(title, auto_title) as title, locale,
    permission_mode, reviewer, plan_mode, profile, set_by_admin, memory, context, workspace_id, parent_id,
    created_at, updated_at, active_at
  from sessions s where ${visible(sql, scope, "s.id")}`;

export function insertSession(sql: Sql, id: string, userId: string, fields: NewSessionFields): Query[] {
  const workspace = chooseWorkspace(sql, userId, id, fields.workspace);
  return [
    ensureUser(sql, userId),
    workspace.ensure,
    sql`insert into sessions (id, user_id, workspace_id, agent, model, title, permission_mode, context,
      reviewer, plan_mode, profile, set_by_admin, locale, memory, runtime)
    values (${id}, ${userId}, ${workspace.id}, ${fields.agent ?? "main"}, ${fields.model ?? null}, ${fields.title ?? null},
      ${fields.permissionMode ?? "normal"}, ${json(sql, fields.context ?? {})}, ${fields.reviewer ?? "user"},
      ${fields.planMode ?? false}, ${fields.profile ?? null}, ${json(sql, fields.setByAdmin ?? {})},
      ${fields.locale ?? "en"}, ${fields.memory ?? true}, ${fields.runtime ?? null})`,
  ];
}

export const getSession = async (sql: Sql, scope: Scope, id: string): Promise<Session> =>
  found(await one<Session>(sql`${sessions(sql, scope)} and id = ${id}`), "session", id);

export function listSessions(sql: Sql, scope: Scope, query: SessionQuery): Promise<Page<Session>> {
  const ordinal = query.order === "active" ? "recency" : "ordinal";
  const titled = query.q ? sql`and strpos(lower(coalesce(title, auto_title)), lower(${query.q})) > 0` : sql``;
  const rows = sql`${sessions(sql, scope, ordinal)} and parent_id is null ${titled}`;
  return paged(sql, ownAndJoined(sql, scope, rows), query, "newest first");
}

/** Members talk in a session, and only its owner changes or deletes it. */
export async function requireOwner(sql: Sql, userId: string, id: string): Promise<void> {
  const session = await getSession(sql, { userId }, id);
  if (session.userId !== userId) throw new Refusal(403, "forbidden", "Only the session's owner may do this.");
}

export async function updateSession(sql: Sql, userId: string, id: string, fields: SessionFields): Promise<Session> {
  await requireOwner(sql, userId, id);
  await sql`update sessions set ${sql({ ...fields, updatedAt: new Date() } as object)} where id = ${id}`;
  return getSession(sql, { userId }, id);
}

/** Deletes the session and all that is in it. Its running turn finds its rows gone, and stops. */
export async function deleteSession(db: Db, userId: string, id: string): Promise<void> {
  const { sql } = db;
  await requireOwner(sql, userId, id);
  const [turns, batches, active] = await changeSession(db, { sessionId: id, movesTurns: true }, [
    ...liveTree(sql, id),
    sql<{ id: string }[]>`select id from turns where session_id = ${id} and active`,
    sql`delete from sessions where id = ${id}`,
  ]);
  wakeTree(db, [turns, batches]);
  for (const turn of active) db.afterCommit(() => void db.dispatcher.signal(turn.id, "wake"));
}

/** The cursors from which the session's events can be read. */
export async function eventRange(sql: Sql, scope: Scope, id: string): Promise<{ oldest: number; newest: number }> {
  const [range] = await sql<{ oldest: number; newest: number }[]>`
    select pruned_event as oldest, last_event as newest from sessions s
    where id = ${id} and ${visible(sql, scope, "s.id")}`;
  return found(range, "session", id);
}

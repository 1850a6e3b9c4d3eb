import type { Page, PageQuery } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import type { WorkspaceChoice, WorkspaceRecord } from "../../schema/workspace.ts";
import { uuidOf } from "../digests.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { one, paged } from "./scope.ts";

/** The workspace of a new session, and the query that makes it. The id follows from the owner and the name. */
export function chooseWorkspace(
  sql: Sql,
  userId: string,
  sessionId: string,
  choice: WorkspaceChoice = "default",
): { id: string; ensure: Query } {
  const folder = typeof choice === "object" && "folder" in choice ? choice.folder : null;
  // No name that a user may choose has a slash, so only an admin puts a session in a bound workspace.
  const name = typeof choice === "string" ? choice : (folder ?? sessionId);
  const id = uuidOf(`${userId} ${name}`);
  return { id, ensure: sql`insert into workspaces ${sql({ id, userId, name, folder })} on conflict do nothing` };
}

export const sessionWorkspace = async (sql: Sql, sessionId: string): Promise<WorkspaceRecord> =>
  found(
    await one<WorkspaceRecord>(
      sql`select w.* from workspaces w join sessions s on s.workspace_id = w.id where s.id = ${sessionId}`,
    ),
    "session",
    sessionId,
  );

const owned = (sql: Sql, userId: string) => sql`select * from workspaces where user_id = ${userId}`;

export const getWorkspace = async (sql: Sql, userId: string, id: string): Promise<WorkspaceRecord> =>
  found(await one<WorkspaceRecord>(sql`${owned(sql, userId)} and id = ${id}`), "workspace", id);

export const listWorkspaces = (sql: Sql, userId: string, query: PageQuery): Promise<Page<WorkspaceRecord>> =>
  paged(sql, owned(sql, userId), query);

export async function deleteWorkspace(sql: Sql, { id }: WorkspaceRecord): Promise<void> {
  await sql.batch([
    sql`select refuse(409, 'in_use', 'A session still works in this workspace. Delete that session first.')
      where exists (select from sessions where workspace_id = ${id})`,
    sql`delete from workspaces where id = ${id}`,
  ]);
}

import { found } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import type { Viewer } from "./context-items.ts";
import { visible } from "./scope.ts";
import { chooseWorkspace } from "./workspaces.ts";

export interface TurnViewer extends Viewer {
  sessionId: string;
  workspaceId: string;
  workspaceFolder: string | null;
  /** Whether there is anything but history and documents to find. */
  hasItems: boolean;
}

/** What a turn may see. A task sees what its parent session does, and the documents of its own agent. */
export const turnViewer = (sql: Sql, turnId: string): Query<TurnViewer> =>
  sql`select v.* from turns t, session_viewer(t.session_id, t.user_id, t.agent) v where t.id = ${turnId}`;

/** What a caller sees from one of their sessions or, without one, from their private workspace with any agent. */
export async function callerViewer(sql: Sql, userId: string, sessionId?: string): Promise<Viewer> {
  if (sessionId) {
    const [viewer] = await sql<TurnViewer[]>`
      select v.* from sessions s, session_viewer(s.id, ${userId}, s.agent) v
      where s.id = ${sessionId} and ${visible(sql, { userId }, "s.id")}`;
    return found(viewer, "session", sessionId);
  }
  const collections = await sql<{ id: string }[]>`select id from collections where agents <> '{}'`;
  return { userId, workspaceId: chooseWorkspace(sql, userId, "").id, collectionIds: collections.map(({ id }) => id) };
}

import type { Query, Sql } from "../postgres/connect.ts";
import type { Viewer } from "./context-items.ts";

export interface TurnViewer extends Viewer {
  sessionId: string;
  workspaceId: string;
  workspaceFolder: string | null;
  /** Whether there is anything but history and documents to find. */
  hasItems: boolean;
}

/** What a turn may see. A task sees what its parent session does, and the documents of its own agent. */
export const turnViewer = (sql: Sql, turnId: string): Query<TurnViewer> => sql`select * from turn_viewer(${turnId})`;

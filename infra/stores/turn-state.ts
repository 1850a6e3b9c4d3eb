import type { BatchRef } from "../../schema/batch-workflow.ts";
import type { BatchKind } from "../../schema/batch.ts";
import type { ClientTool } from "../../schema/client-tool.ts";
import type { PermissionMode, Reviewer } from "../../schema/config/permissions.ts";
import type { ProfileName } from "../../schema/config/profiles.ts";
import type { TurnOptions } from "../../schema/turn-options.ts";
import type { RuntimeName } from "../../schema/config/runtimes.ts";
import type { TurnError, TurnStatus, WaitingFor } from "../../schema/turn.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import type { WorkspaceRecord } from "../../schema/workspace.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";

/** A turn and its session, as activities need them. */
export interface TurnState extends TurnRef {
  userId: string;
  agent: string;
  model: string | null;
  sessionModel: string | null;
  routedModel: string | null;
  /** The message's, or the session's. A subagent has its parent session's. */
  runtime: RuntimeName | null;
  outputSchema: Record<string, unknown> | null;
  options: TurnOptions | null;
  permissionMode: PermissionMode;
  reviewer: Reviewer;
  planMode: boolean;
  /** False when the turn or its session has turned recall and learning off. */
  memory: boolean;
  remembered: Record<string, "allowed" | "denied">;
  profile: ProfileName | null;
  /** Those of the turn's latest message that declares any. */
  clientTools: ClientTool[] | null;
  workspace: Pick<WorkspaceRecord, "id" | "folder">;
  context: Record<string, unknown>;
  status: TurnStatus;
  error: TurnError | null;
  waitingFor: WaitingFor | null;
  until: Date | null;
  cancelling: boolean;
  /** A steer waits to be taken up. */
  steered: boolean;
  writer: string | null;
  headId: string | null;
  /** Set for a task, whose permissions and context here are those that its parent session has now. */
  task: { kind: BatchKind; parentAgent: string } | null;
  /** Set in a room. */
  specialists: string[] | null;
  /** The turn's batches whose workflows it has yet to start. */
  batches: BatchRef[] | null;
}

/** Gives no row when the session was deleted. */
export const turnState = (sql: Sql, { turnId }: TurnRef): Query<TurnState> => sql`
  select t.id as turn_id, t.session_id, t.user_id, t.agent, t.model, s.model as session_model,
    case when p.plan_mode and p.id <> s.id then 'explore' else p.permission_mode end as permission_mode,
    (select json_build_object('kind', kind, 'parentAgent', agent) from batches where id = t.batch_id and p.id <> s.id) as task,
    (select json_agg(json_build_object('batchId', id, 'round', round, 'kind', kind, 'sessionId', session_id, 'userId', user_id))
      from batches where turn_id = t.id and round = 1 and not has_workflow and ended_at is null) as batches,
    coalesce(t.runtime, (select runtime from turns where id = t.resumes),
      case when p.id = s.id or p.agent = t.agent then p.runtime end) as runtime,
    t.routed_model, t.output_schema, t.options, coalesce(s.profile, t.routed_profile) as profile,
    p.specialists, p.reviewer, s.plan_mode, s.remembered || p.remembered as remembered, (select client_tools from messages
      where turn_id in (t.id, t.resumes) and client_tools is not null order by ordinal desc limit 1) as client_tools,
    (select json_build_object('id', id, 'folder', folder) from workspaces where id = s.workspace_id) as workspace,
    p.context, t.status, t.error, t.waiting_for, t.until, t.cancel_requested_at is not null as cancelling,
    has_steers(s.id) as steered, s.writer, s.head_id, t.memory and p.memory as memory
  from turns t join sessions s on s.id = t.session_id join sessions p on p.id = coalesce(s.parent_id, s.id)
  where t.id = ${turnId}`;

/** Changes the turn's session, and says how the turn stands at the end of that transaction. */
export async function changeTurn(
  db: Db,
  turn: TurnRef,
  queries: Query[],
  { movesTurns = false } = {},
): Promise<TurnState | undefined> {
  const results = await changeSession(db, { sessionId: turn.sessionId, movesTurns }, [
    ...queries,
    turnState(db.sql, turn),
  ]);
  return (results.at(-1) as TurnState[])[0];
}

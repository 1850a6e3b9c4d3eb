// What callers do to turns: send a message, cancel, fail and resume.
import { randomUUID } from "node:crypto";
import type { DocumentReference } from "../../schema/attachment.ts";
import type { ClientTool } from "../../schema/client-tool.ts";
import type { RuntimeName } from "../../schema/config/runtimes.ts";
import type { FileUpload } from "../../schema/file.ts";
import { type Part, type SendMode, textOf } from "../../schema/message.ts";
import type { NewSessionFields } from "../../schema/session.ts";
import type { TurnError } from "../../schema/turn.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { json, type Query } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";
import { withDocuments } from "./attachments.ts";
import { wakeStopped } from "./batch-control.ts";
import { setInstructions } from "./prompts.ts";
import { refuseIfRewound } from "./rewinds.ts";
import { storeUploads } from "./blobs.ts";
import { requireSession } from "./scope.ts";
import { setRuntime } from "./engine-threads.ts";
import { markPublic } from "./public-sessions.ts";
import { insertSession } from "./sessions.ts";
import { refuseSuspended } from "./suspensions.ts";
import { titleByFirstWords } from "./titles.ts";
import { setOutputSchema } from "./turn-output.ts";

export interface Input {
  sessionId: string;
  /** Creates the session in the same transaction. */
  newSession?: NewSessionFields;
  userId: string;
  role: "user" | "assistant";
  parts: (Part | FileUpload | DocumentReference)[];
  mode: SendMode;
  agent?: string;
  model?: string;
  runtime?: RuntimeName;
  /** It comes from a public page or channel. */
  isPublic?: boolean;
  tools?: ClientTool[];
  outputSchema?: object;
  instructions?: string;
  /** False turns recall and learning off for the turn. */
  memory?: boolean;
  maxQueued: number;
  /** Queries that commit with the message, under the session's lock, just before and just after it is stored. */
  alongside?(ids: { sessionId: string; messageId: string }): { before: Query[]; after: Query[] };
}

export interface Admitted {
  sessionId: string;
  messageId: string;
  turnId: string | null;
  /** Everything about the message is among the events after this one. */
  afterEvent: number;
}

/** Commits a message, then starts, steers or interrupts a turn for it. */
export async function admit(db: Db, input: Input): Promise<Admitted> {
  const { sql } = db;
  const { sessionId, userId, mode, newSession } = input;
  const messageId = randomUUID();
  const first = newSession ? insertSession(sql, sessionId, userId, newSession) : [];
  const sender = { userId, sessionId, agent: input.agent ?? newSession?.agent };
  const { parts, inserts } = storeUploads(sql, sessionId, await withDocuments(sql, sender, input.parts));
  const { before = [], after = [] } = input.alongside?.({ sessionId, messageId }) ?? {};
  const results = await changeSession(
    db,
    { sessionId, movesTurns: true, first: [refuseSuspended(sql, userId), ...first] },
    [
      requireSession(sql, { userId }, sessionId),
      ...before,
      sql`
      select * from admit(${sessionId}, ${messageId}, ${userId}, ${input.role}, ${json(sql, parts)}, ${mode},
        ${input.agent ?? null}, ${input.model ?? null}, ${input.maxQueued})`,
      ...(input.tools
        ? [sql`update messages set client_tools = ${json(sql, input.tools)} where id = ${messageId}`]
        : []),
      ...(input.outputSchema ? [setOutputSchema(sql, messageId, input.outputSchema)] : []),
      ...(input.instructions ? [setInstructions(sql, messageId, input.instructions)] : []),
      ...(input.memory === false
        ? [sql`update turns set memory = false where id = (select turn_id from messages where id = ${messageId})`]
        : []),
      ...(input.role === "user" ? [titleByFirstWords(sql, sessionId, textOf(parts, " "))] : []),
      ...(input.runtime ? [setRuntime(sql, messageId, input.runtime)] : []),
      ...(input.isPublic ? [markPublic(sql, sessionId)] : []),
      ...inserts,
      ...after,
    ],
  );
  type Row = { turnId: string | null; activeTurnId: string | null; afterEvent: number };
  const { turnId, activeTurnId, afterEvent } = (results[1 + before.length] as Row[])[0]!;
  if (activeTurnId && mode === "interrupt") followCancel(db, { sessionId, turnId: activeTurnId });
  if (activeTurnId && activeTurnId === turnId) {
    db.afterCommit(() => void db.dispatcher.signal(turnId, "steer", { messageId }));
  }
  return { sessionId, messageId, turnId, afterEvent };
}

/** Ends the turn now or, if tools are running, once they have stopped or have had their time to. */
export async function cancelTurn(db: Db, turn: TurnRef, { signal = true } = {}): Promise<void> {
  await changeSession(db, { sessionId: turn.sessionId, movesTurns: true }, [
    db.sql`select cancel_turn(${turn.turnId})`,
  ]);
  followCancel(db, turn, signal);
}

// Just past the time that the SQL function settle_cancel gives running tools.
const cancelGraceMs = 1300;

function followCancel(db: Db, turn: TurnRef, signal = true): void {
  wakeStopped(db, turn.sessionId);
  db.afterCommit((committed) => {
    if (signal) void db.dispatcher.signal(turn.turnId, "cancel");
    // For when the tool's worker is gone. Should this process go too, the reconciler does it.
    setTimeout(() => void settleCancel(committed, turn).catch(() => {}), cancelGraceMs).unref();
  });
}

export async function settleCancel(db: Db, { sessionId, turnId }: TurnRef): Promise<void> {
  await changeSession(db, { sessionId, movesTurns: true }, [db.sql`select settle_cancel(${turnId})`]);
}

/** Says whether the turn was still active. */
export async function failTurn(db: Db, { sessionId, turnId }: TurnRef, error: TurnError): Promise<boolean> {
  const [ended] = await changeSession(db, { sessionId, movesTurns: true }, [
    db.sql`select end_turn(id, 'failed', ${json(db.sql, error)}) from turns where id = ${turnId} and active`,
  ]);
  return ended.length > 0;
}

/** Starts a turn that carries on from a failed one's messages and tool results. Returns its id. */
export async function resumeTurn(db: Db, { sessionId, turnId }: TurnRef): Promise<string> {
  const { sql } = db;
  const id = randomUUID();
  await changeSession(db, { sessionId, movesTurns: true }, [
    sql`select refuse(409, 'not_failed', format('Only a failed turn can be resumed, and this one is %s.', status))
      from turns where id = ${turnId} and status <> 'failed'`,
    sql`select refuse(409, 'session_moved_on', format('The session has gone on with the turn "%s".', later.id))
      from turns t join turns later using (session_id) where t.id = ${turnId} and later.started_at > t.started_at`,
    refuseIfRewound(sql, turnId),
    sql`select refuse_task_session(${sessionId})`,
    sql`select refuse_former_member(user_id, session_id) from turns where id = ${turnId}`,
    sql`select queue_turn(session_id, ${id}, user_id, null, agent, model, true) from turns where id = ${turnId}`,
    sql`update turns set resumes = ${turnId},
      (output_schema, options, memory) = (select output_schema, options, memory from turns where id = ${turnId})
      where id = ${id}`,
    sql`select advance_session(${sessionId})`,
  ]);
  return id;
}

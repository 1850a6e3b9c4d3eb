// What callers do to batches: create, cancel and retry.
import type { BatchRef } from "../../schema/batch-workflow.ts";
import type { BatchKind, NewTask } from "../../schema/batch.ts";
import type { Limits } from "../../schema/config.ts";
import type { Part } from "../../schema/message.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";
import { turnsTopic } from "../postgres/wakeups.ts";
import { requireSession } from "./scope.ts";
import { refuseSuspended } from "./suspensions.ts";

export interface NewBatch {
  sessionId: string;
  userId: string;
  /** The turn that asks, and whose workflow will start the batch's. */
  turnId?: string;
  /** The same cause gives the same batch. */
  cause?: string;
  kind: BatchKind;
  concurrency?: number;
  tasks: (NewTask & { messageId?: string; files?: Part[] })[];
}

export const batchRefColumns = (sql: Sql): Query => sql`id as batch_id, round, kind, session_id, user_id`;

export function insertBatch(sql: Sql, limits: Limits, { tasks, ...batch }: NewBatch): Query<{ id: string }> {
  const { sessionId, userId, turnId, cause, kind, concurrency } = batch;
  const row = { session_id: sessionId, user_id: userId, turn_id: turnId, cause, kind, concurrency };
  const timed = tasks.map((task) => ({ ...task, timeout: task.timeout ?? limits.taskTimeout }));
  return sql`select create_batch(${json(sql, row)}, ${json(sql, timed)}, ${limits.maxCallbackChain},
    ${limits.maxOpenBatches}) as id`;
}

/** Returns the batch's id. */
export async function createBatch(db: Db, limits: Limits, batch: NewBatch): Promise<string> {
  const { sql } = db;
  const { sessionId, userId, kind } = batch;
  const [, , [created]] = await changeSession(db, { sessionId }, [
    requireSession(sql, { userId }, sessionId),
    refuseSuspended(sql, userId),
    insertBatch(sql, limits, batch),
  ]);
  const batchId = created!.id;
  if (!batch.turnId)
    db.afterCommit(() => void db.dispatcher.startBatch({ batchId, round: 1, kind, sessionId, userId }));
  return batchId;
}

type BatchInSession = Pick<BatchRef, "batchId" | "sessionId">;

export async function cancelBatch(db: Db, { batchId, sessionId }: BatchInSession): Promise<void> {
  await changeSession(db, { sessionId, movesTurns: true }, [db.sql`select cancel_batch(${batchId})`]);
  wakeStopped(db, sessionId);
}

export async function retryBatch(db: Db, limits: Limits, { batchId, sessionId }: BatchInSession): Promise<void> {
  const { sql } = db;
  const [, [batch]] = await changeSession(db, { sessionId }, [
    sql`select retry_batch(${batchId}, ${limits.maxOpenBatches})`,
    sql<BatchRef[]>`select ${batchRefColumns(sql)} from batches where id = ${batchId}`,
  ]);
  if (batch) db.afterCommit(() => void db.dispatcher.startBatch(batch));
}

type Tree = readonly [turns: readonly { id: string; sessionId: string }[], batches: readonly BatchRef[]];

/** The turns of the session's tasks and callbacks, and its batches, that meet the conditions. */
const tree = (sql: Sql, sessionId: string, ofTurn: Query, ofBatch: Query) =>
  [
    sql<{ id: string; sessionId: string }[]>`select id, session_id from turns
      where batch_id in (select id from batches where session_id = ${sessionId} and ${ofBatch}
        or session_id = ${sessionId} and callback_turn_id is not null) and ${ofTurn}`,
    sql<BatchRef[]>`select ${batchRefColumns(sql)} from batches where session_id = ${sessionId} and ${ofBatch}`,
  ] as const;

/** Read it before deleting the session, and give it to `wakeTree` afterwards. */
export const liveTree = (sql: Sql, sessionId: string) => tree(sql, sessionId, sql`active`, sql`ended_at is null`);

export function wakeTree(db: Db, [turns, batches]: Tree): void {
  db.afterCommit(() => {
    for (const { id, sessionId } of turns) {
      db.wakeups.publish(turnsTopic(sessionId));
      void db.dispatcher.signal(id, "wake");
    }
    for (const batch of batches) void db.dispatcher.wakeBatch(batch);
  });
}

/** Tells whatever a cancel or a deadline has stopped under the session. The reconciler does it should this fail. */
export function wakeStopped(db: Db, sessionId: string): void {
  db.afterCommit((committed) => {
    const { sql } = committed;
    const stopped = tree(
      sql,
      sessionId,
      sql`cancel_requested_at is not null and needs_signal`,
      sql`check_at is not null`,
    );
    sql.batch(stopped).then(
      (found) => wakeTree(committed, found),
      () => {},
    );
  });
}

// The reconciler's work on batches. It starts and wakes a batch's workflow, and only that workflow starts tasks.
import { type BatchRef, batchWorkflowId } from "../../schema/batch-workflow.ts";
import { log } from "../log.ts";
import { json } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";
import { batchRefColumns, wakeStopped } from "../stores/batch-control.ts";
import type { TemporalLink } from "../temporal/dispatcher.ts";
import { isOpen, workflowStatus } from "../temporal/workflow-status.ts";
import { reconcileDue, rowsPerPass } from "./rows.ts";

interface DueBatch extends BatchRef {
  open: boolean;
  lease: string;
}

const takeDueBatches = ({ sql }: Db) => sql<DueBatch[]>`
  update batches set check_at = now() + interval '3 seconds'
  where id = any (array(
    select id from batches where check_at <= now()
    order by check_at limit ${rowsPerPass} for no key update skip locked))
  returning ${batchRefColumns(sql)}, ended_at is null as open, check_at::text as lease`;

/** Fails what is left of the batch. It comes due again until the tools of its tasks have stopped. */
async function failBatch(db: Db, { batchId, sessionId, round }: BatchRef, status: string): Promise<void> {
  const { sql } = db;
  const message = `The batch's workflow closed before the batch ended (${status.toLowerCase()}).`;
  const [stopped] = await changeSession(db, { sessionId, movesTurns: true }, [
    sql`select stop_batch(id, 'failed', ${json(sql, { reason: "workflow_closed", message })})
      from batches where id = ${batchId} and round = ${round} and ended_at is null`,
  ]);
  if (stopped.length > 0) log.warn({ sessionId, batchId }, message);
  wakeStopped(db, sessionId);
}

async function reconcile(db: Db, link: TemporalLink, batch: DueBatch): Promise<void> {
  const { sql, dispatcher } = db;
  const status = await workflowStatus(link, batchWorkflowId(batch));
  if (isOpen(status)) {
    if (!(await dispatcher.wakeBatch(batch))) return;
  } else if (!batch.open) {
    // No workflow is left to hand on the slots that the batch has freed.
    await sql`update batches set check_at = now() where id = any (array(
      select id from batches where ended_at is null and has_workflow
        and (session_id = ${batch.sessionId} or user_id = ${batch.userId} and starved_at is not null)
      for no key update skip locked))`;
  } else if (status !== "MISSING") return failBatch(db, batch, status);
  else if (!(await dispatcher.startBatch(batch))) return;

  await sql`update batches set check_at = case when ended_at is null then now() + interval '1 hour' end
    where id = ${batch.batchId} and check_at::text = ${batch.lease}`;
}

export const reconcileBatches = (db: Db, link: TemporalLink): (() => Promise<void>) =>
  reconcileDue(
    "batches",
    () => takeDueBatches(db),
    (batch) => reconcile(db, link, batch),
  );

/** Makes the batches among these ids due. */
export async function noticeClosedBatches({ sql }: Db, ids: string[]): Promise<void> {
  await sql`update batches set check_at = now() where id = any (array(
    select id from batches where ended_at is null and id::text = any (${ids}::text[]) for no key update skip locked))`;
}

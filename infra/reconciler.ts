// Repairs the gap between Postgres and Temporal. Every process runs it, and an advisory lock hands each due row to one.
import { WorkflowNotFoundError } from "@temporalio/client";
import { type TurnRef, turnWorkflowId } from "../schema/workflow.ts";
import { log } from "./log.ts";
import { type Db, turnStarts } from "./postgres/db.ts";
import { noticeClosedBatches, reconcileBatches } from "./reconcile-batches.ts";
import { repeat } from "./repeat.ts";
import { failTurn, settleCancel } from "./stores/turn-control.ts";
import { type TemporalLink, withDeadline } from "./temporal/dispatcher.ts";

interface DueTurn extends TurnRef {
  active: boolean;
  needsSignal: boolean;
  cancelling: boolean;
  lease: string;
}

const turnsPerPass = 50;

/** The lock lasts for this statement only, so a frozen process cannot keep it. The rows come due again if it dies. */
const takeDueTurns = ({ sql }: Db) => sql<DueTurn[]>`
  update turns set check_at = now() + interval '3 seconds'
  where id = any (array(
    select id from turns
    where check_at <= now() and (select pg_try_advisory_xact_lock(hashtext('perdure.reconcile')))
    order by check_at limit ${turnsPerPass} for no key update skip locked))
  returning id as turn_id, session_id, active, needs_signal, cancel_requested_at is not null as cancelling,
    check_at::text as lease`;

const workflowStatus = (link: TemporalLink, turnId: string) =>
  withDeadline(link, (client) => client.workflow.getHandle(turnWorkflowId(turnId)).describe()).then(
    ({ status }) => status.name,
    (error) => (error instanceof WorkflowNotFoundError ? ("MISSING" as const) : Promise.reject(error as Error)),
  );

async function reconcile(db: Db, link: TemporalLink, turn: DueTurn): Promise<void> {
  const { sql, dispatcher } = db;
  const { turnId, sessionId } = turn;
  if (turn.active && turn.cancelling) return settleCancel(db, turn);

  const status = turn.active ? await workflowStatus(link, turnId) : undefined;
  if (status === "MISSING") {
    const [start] = await turnStarts(sql, sql`t.id = ${turnId} and t.active`);
    if (start && !(await dispatcher.start(start))) return;
  } else if (status && !["RUNNING", "CONTINUED_AS_NEW", "PAUSED"].includes(status)) {
    const message = `The turn's workflow closed before the turn ended (${status.toLowerCase()}).`;
    if (await failTurn(db, turn, { reason: "workflow_closed", message })) log.warn({ sessionId, turnId }, message);
  } else if (turn.needsSignal && !(await dispatcher.signal(turnId, "wake"))) return;

  // Whoever asked for another signal in the meantime has moved check_at, and is not overwritten.
  await sql`
    update turns set needs_signal = false, check_at = case
      when status = 'running' then now() + interval '1 minute'
      when status = 'waiting' then now() + interval '1 hour' end
    where id = ${turnId} and check_at::text = ${turn.lease}`;
}

/** Finds terminated workflows with one query, however many turns are parked, and makes their rows due. */
async function noticeClosedWorkflows(db: Db, link: TemporalLink, since: Date): Promise<void> {
  const query = `WorkflowType IN ("turn", "batch", "specialist") AND ExecutionStatus IN ("Terminated", "TimedOut") AND CloseTime > "${since.toISOString()}"`;
  const ids = await withDeadline(link, (client) =>
    Array.fromAsync(client.workflow.list({ query }), ({ workflowId }) => workflowId.split("/")[1] ?? ""),
  );
  if (ids.length === 0) return;
  await noticeClosedBatches(db, ids);
  await db.sql`
    update turns set check_at = now() where id = any (array(
      select id from turns where active and id::text = any (${ids}::text[]) for no key update skip locked))`;
}

export function startReconciler(db: Db, link: TemporalLink): () => Promise<unknown> {
  const visibilityLagMs = 10_000;
  let since = Date.now() - 3_600_000;
  const stops = [
    repeat("The reconciler", 500, async () => {
      const results = await Promise.allSettled((await takeDueTurns(db)).map((turn) => reconcile(db, link, turn)));
      for (const result of results) if (result.status === "rejected") throw result.reason;
    }),
    repeat("The reconciler of batches", 500, () => reconcileBatches(db, link)),
    repeat("The search for closed workflows", 2000, async () => {
      const now = Date.now();
      await noticeClosedWorkflows(db, link, new Date(since));
      since = now - visibilityLagMs;
    }),
  ];
  return () => Promise.all(stops.map((stop) => stop()));
}

// The reconciler's work on turns. An advisory lock hands each due row to one process.
import { type TurnRef, turnWorkflowId } from "../../schema/workflow.ts";
import { log } from "../log.ts";
import { type Db, turnStarts } from "../postgres/db.ts";
import { failTurn, settleCancel } from "../stores/turn-control.ts";
import type { TemporalLink } from "../temporal/dispatcher.ts";
import { isOpen, workflowStatus } from "../temporal/workflow-status.ts";
import { reconcileDue, rowsPerPass } from "./rows.ts";

interface DueTurn extends TurnRef {
  active: boolean;
  needsSignal: boolean;
  cancelling: boolean;
  lease: string;
}

/** The lock lasts for this statement only, so a frozen process cannot keep it. The rows come due again if it dies. */
const takeDueTurns = ({ sql }: Db) => sql<DueTurn[]>`
  update turns set check_at = now() + interval '3 seconds'
  where id = any (array(
    select id from turns
    where check_at <= now() and (select pg_try_advisory_xact_lock(hashtext('perdure.reconcile')))
    order by check_at limit ${rowsPerPass} for no key update skip locked))
  returning id as turn_id, session_id, active, needs_signal, cancel_requested_at is not null as cancelling,
    check_at::text as lease`;

async function reconcile(db: Db, link: TemporalLink, turn: DueTurn): Promise<void> {
  const { sql, dispatcher } = db;
  const { turnId, sessionId } = turn;
  if (turn.active && turn.cancelling) return settleCancel(db, turn);

  const status = turn.active ? await workflowStatus(link, turnWorkflowId(turnId)) : undefined;
  if (status === "MISSING") {
    const [start] = await turnStarts(sql, sql`t.id = ${turnId} and t.active`);
    if (start && !(await dispatcher.start(start))) return;
  } else if (status && !isOpen(status)) {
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

export const reconcileTurns = (db: Db, link: TemporalLink): (() => Promise<void>) =>
  reconcileDue(
    "turns",
    () => takeDueTurns(db),
    (turn) => reconcile(db, link, turn),
  );

/** Makes the active turns among these ids due. */
export async function noticeClosedTurns({ sql }: Db, ids: string[]): Promise<void> {
  await sql`update turns set check_at = now() where id = any (array(
    select id from turns where active and id::text = any (${ids}::text[]) for no key update skip locked))`;
}

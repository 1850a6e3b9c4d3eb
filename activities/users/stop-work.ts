import { WorkflowNotFoundError } from "@temporalio/client";
import type { Backend } from "../../infra/backend.ts";
import { ownedAutomations } from "../../infra/stores/automations.ts";
import { changeRoom, removeMember } from "../../infra/stores/rooms.ts";
import { unfinishedTurns } from "../../infra/stores/suspensions.ts";
import { cancelTurn } from "../../infra/stores/turn-control.ts";
import { withDeadline } from "../../infra/temporal/dispatcher.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { searchAttributes } from "../../temporal.config.ts";
import { deleteAutomation } from "../automations/manage.ts";

/** Stops what runs for a user or in their sessions, and says whether it has all ended, schedules included. */
export async function stopWork(backend: Backend, userId: string): Promise<boolean> {
  const { db } = backend;
  const { sql } = db;
  // First, or each cancel below would start a delivery, which could be too new for `terminateWorkflows` to find.
  await sql`delete from destinations where user_id = ${userId}`;
  for (const { id } of await ownedAutomations(sql, userId)) await deleteAutomation(backend, userId, id);
  const rooms = await sql<{ sessionId: string }[]>`select session_id from session_members where user_id = ${userId}`;
  for (const { sessionId } of rooms) await changeRoom(db, sessionId, [removeMember(sql, sessionId, userId)]);
  const guests = await sql<TurnRef[]>`
    select session_id, t.id as turn_id from turns t join sessions s on s.id = t.session_id
    where s.user_id = ${userId} and t.user_id <> ${userId} and status in ('queued', 'running', 'waiting')
    order by active, t.ordinal desc`;
  const turns = [...(await unfinishedTurns(sql, userId)), ...guests];
  for (const turn of turns) await cancelTurn(db, turn);
  return turns.length === 0 && (await sql`select from automations where user_id = ${userId} limit 1`).length === 0;
}

/** Ends the workflows that would otherwise notice only at their next timer, such as a delivery's. */
export async function terminateWorkflows({ link }: Backend, userId: string): Promise<void> {
  const query = `${searchAttributes.user} = "${userId}" AND ExecutionStatus = "Running"`;
  for (const { workflowId } of await withDeadline(link, (client) => Array.fromAsync(client.workflow.list({ query })))) {
    await withDeadline(link, (client) => client.workflow.getHandle(workflowId).terminate("The user was deleted")).catch(
      (error) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      },
    );
  }
}

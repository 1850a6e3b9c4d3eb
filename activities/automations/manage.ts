// What the API and the tools do to automations. Each function commits, and leaves Temporal to the reconciler.
import type { Backend } from "../../infra/backend.ts";
import { json, type Sql } from "../../infra/postgres/connect.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { type AutomationRow, getAutomation, lockOwnAutomation, needsSync } from "../../infra/stores/automations.ts";
import { ensureUser } from "../../infra/stores/keys.ts";
import { refuseSuspended } from "../../infra/stores/suspensions.ts";
import { cancelTurn } from "../../infra/stores/turn-control.ts";
import type { AutomationFields } from "../../schema/automation.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { timetable, vetSchedule } from "./timetable.ts";

type Services = Pick<Backend, "db" | "config">;
export type Changes = AutomationFields & Partial<Pick<AutomationRow, "settings" | "madeIn" | "secret">>;
type Draft = Changes & Pick<AutomationRow, "id" | "userId" | "prompt" | "settings" | "session" | "sessionId">;

/** An automation whose one time has passed does not count. */
async function holdToLimit(sql: Sql, userId: string, max: number): Promise<void> {
  await sql`select from users where id = ${userId} for no key update`;
  await sql`
    select refuse(409, 'too_many_automations', ${`A user may have ${max} automations (automations.maxPerUser).`})
    where (select count(*) from automations
      where user_id = ${userId} and not deleted and (next_due_at is not null or paused or schedule is null)) > ${max}`;
}

const counts = ({ nextDueAt, paused, schedule }: AutomationRow) => Boolean(nextDueAt ?? (paused || !schedule));

/** `change` is given the row under its lock, and may refuse. */
export const changeAutomation = (
  { db, config }: Services,
  { userId, id }: Pick<AutomationRow, "userId" | "id">,
  change: (before: AutomationRow, sql: Sql) => Changes | Promise<Changes>,
): Promise<AutomationRow> =>
  transaction(db, async (tx) => {
    const { sql } = tx;
    const limits = config.current.automations;
    const before = await lockOwnAutomation(sql, userId, id);
    const changes = await change(before, sql);
    const now = new Date();
    const row = { ...before, ...changes, updatedAt: now };
    // A client that sends the whole automation back does not restart its interval.
    const rescheduled = JSON.stringify(row.schedule) !== JSON.stringify(before.schedule);
    if (rescheduled) {
      row.schedule &&= vetSchedule(row.schedule, limits.minInterval, now);
      row.scheduledAt = now;
    }
    if (rescheduled || row.paused !== before.paused) {
      row.nextDueAt = row.schedule && !row.paused ? timetable(row.schedule, row.scheduledAt).after(now) : null;
    }
    const { name, prompt, madeIn, scheduledAt, nextDueAt, paused, overlap, catchUp, notify, secret } = row;
    await sql`
      update automations
      set ${sql({ name, prompt, madeIn, scheduledAt, nextDueAt, paused, overlap, catchUp, notify, secret })},
        schedule = ${json(sql, row.schedule)}, settings = ${json(sql, row.settings)}, updated_at = ${now},
        ${needsSync(sql)}
      where id = ${id}`;
    if (counts(row) && !counts(before)) await holdToLimit(sql, userId, limits.maxPerUser);
    return row;
  });

/** A second call with the same id gives the first one's automation. */
export const createAutomation = (services: Services, draft: Draft): Promise<AutomationRow> =>
  transaction(services.db, async (db) => {
    const { sql } = db;
    const { id, userId, prompt, session, sessionId, settings } = draft;
    await Promise.all([refuseSuspended(sql, userId), ensureUser(sql, userId)]);
    const { count } = await sql`
      insert into automations (id, user_id, prompt, session, session_id, settings, overlap, catch_up, notify)
      values (${id}, ${userId}, ${prompt}, ${session}, ${sessionId}, ${json(sql, settings)}, 'skip', 'latest', true)
      on conflict do nothing`;
    if (count === 0) return getAutomation(sql, userId, id);
    await holdToLimit(sql, userId, services.config.current.automations.maxPerUser);
    return changeAutomation({ ...services, db }, draft, () => draft);
  });

/** Cancels the runs that go on, with their trees, except the one that asks. The reconciler deletes the schedule and the row. */
export const deleteAutomation = ({ db }: Services, userId: string, id: string, askingTurn?: string): Promise<void> =>
  transaction(db, async (tx) => {
    const { sql } = tx;
    await lockOwnAutomation(sql, userId, id);
    await sql`update automations set deleted = true, next_due_at = null, ${needsSync(sql)} where id = ${id}`;
    const turns = await sql<TurnRef[]>`
      select t.id as turn_id, t.session_id from automation_runs r join turns t on t.id = r.turn_id
      where automation_id = ${id} and (r.ended_at is null or r.lingers)
        and t.id is distinct from (select coalesce(root_id, id) from turns where id = ${askingTurn ?? null})
      order by r.ordinal desc`;
    for (const turn of turns) await cancelTurn(tx, turn);
  });

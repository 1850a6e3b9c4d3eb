import type { TransactionSql } from "postgres";
import { tracing } from "../telemetry/tracing.ts";
import type { Dispatcher, TurnStart } from "../temporal/dispatcher.ts";
import type { Query, Sql } from "./connect.ts";
import { asRefusal } from "./errors.ts";
import { eventsTopic, turnsTopic, type Wakeups } from "./wakeups.ts";

/** The database, and the two things that follow a commit: waking readers and telling Temporal. */
export interface Db {
  sql: Sql;
  wakeups: Wakeups;
  dispatcher: Dispatcher;
  /** Runs the effect now or, inside `transaction`, once that has committed. It gets the Db outside any transaction. */
  afterCommit(effect: (db: Db) => void): void;
}

export function createDb(sql: Sql, wakeups: Wakeups, dispatcher: Dispatcher): Db {
  const db: Db = { sql, wakeups, dispatcher, afterCommit: (effect) => effect(db) };
  return db;
}

export const isTransaction = (sql: Sql): sql is TransactionSql => "savepoint" in sql;

class Interruption extends Error {
  slowWork!: () => Promise<unknown>;
}

/** Makes everything that `work` does one transaction, or part of the one that `db` already is. */
export async function transaction<T>(db: Db, work: (db: Db) => Promise<T>): Promise<T> {
  if (isTransaction(db.sql)) return work(db);
  const effects: ((db: Db) => void)[] = [];
  try {
    const { result } = await db.sql.begin(async (sql) => ({
      result: await work({ ...db, sql, afterCommit: (effect) => void effects.push(effect) }),
    }));
    for (const effect of effects) db.afterCommit(effect);
    return result;
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
    await error.slowWork();
    return transaction(db, work);
  }
}

/**
 * A transaction holds a connection, and Postgres ends one that idles for 5 s. So one that is open is rolled back, and
 * begun again after the slow work. The caller must keep that work's result, and not ask for it a second time.
 */
export async function outsideTransaction(db: Db, slowWork: () => Promise<unknown>): Promise<void> {
  if (isTransaction(db.sql)) throw Object.assign(new Interruption(), { slowWork });
  await slowWork();
}

interface Change {
  sessionId: string;
  /** Whether a turn may be steered, cancelled or ended, which wakes its activities and starts the next one. */
  movesTurns?: boolean;
  /** Queries that run ahead of the lock, such as those that create the session. */
  first?: Query[];
}

/**
 * The one way to change a session: locks its row and runs the queries as one transaction, in one round trip.
 * Afterwards it wakes the session's readers, and starts the workflow of a turn that has become active.
 */
export async function changeSession<const Queries extends readonly Query[]>(
  db: Db,
  { sessionId, movesTurns = false, first = [] }: Change,
  queries: Queries,
): Promise<{ [K in keyof Queries]: Awaited<Queries[K]> }> {
  const { sql } = db;
  if (tracing) first = [tracing.mark(sql), ...first];
  // A task's session is locked after its parent, whose stream it writes to.
  const lock = sql`select id from sessions
    where id = any (array[${sessionId}::uuid, (select parent_id from sessions where id = ${sessionId})])
    order by parent_id nulls first for no key update`;
  const last = movesTurns
    ? [turnStarts(sql, sql`t.session_id = ${sessionId} and t.active and t.started_at = now()`)]
    : [];
  const results = await sql.batch([...first, lock, ...queries, ...last]).catch((error) => {
    throw asRefusal(error);
  });
  const activated = movesTurns ? (results.pop() as TurnStart[]) : [];
  db.afterCommit(() => {
    for (const turn of activated) void db.dispatcher.start(turn);
    const [parent, child] = results[first.length] as { id: string }[];
    if (child) db.wakeups.publishSoon(eventsTopic(parent!.id));
    if (!movesTurns) return db.wakeups.publishSoon(eventsTopic(sessionId));
    db.wakeups.publish(eventsTopic(sessionId));
    db.wakeups.publish(turnsTopic(sessionId));
  });
  return results.slice(first.length + 1) as never;
}

/** What the dispatcher needs to start the turns `t` that meet the condition. Only its batch starts a task's turn. */
export const turnStarts = (sql: Sql, condition: Query): Query<TurnStart> => sql`
  select t.id as turn_id, t.session_id, t.user_id, t.agent, t.model, s.model as session_model
  from turns t join sessions s on s.id = t.session_id where s.parent_id is null and ${condition}`;

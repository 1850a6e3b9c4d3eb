// Moving a session's head, and forking. No message, event or journalled call is changed.
import { randomUUID } from "node:crypto";
import type { Point } from "../../schema/checkpoint.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { changeSession, type Db } from "../postgres/db.ts";

/** Times are text, because a Date would lose the microseconds that order them. */
export interface Move {
  headId: string | null;
  /** The time to take the files back to, if any. */
  since: string | null;
  movedAt: string;
}

const requireIdle = (sql: Sql, sessionId: string): Query => sql`
  select refuse(409, 'turn_active', format('The turn "%s" is still active. Wait for it or cancel it first.', id))
  from turns where session_id = ${sessionId} and active`;

async function moveHead(db: Db, sessionId: string, undo: boolean, move: Query): Promise<Move | undefined> {
  const { sql } = db;
  const [, , [moved]] = await changeSession(db, { sessionId }, [
    requireIdle(sql, sessionId),
    sql`select refuse(409, 'batch_active', format('The batch "%s" is still running. Wait for it or cancel it first.', id))
      from batches where session_id = ${sessionId} and ended_at is null`,
    sql<Move[]>`
      with ${move}, moved as (update sessions s set head_id = move.head_id from move where s.id = ${sessionId})
      select head_id, since::text, moved_at::text from move`,
    sql`select append_event(id, null, 'session.rewound', json_build_object('headId', head_id, 'undo', ${undo}::boolean))
      from sessions where id = ${sessionId}`,
  ]);
  return moved;
}

/** Call it in a transaction. */
export async function rewindHead(db: Db, sessionId: string, { turnId, at }: Point, files: boolean): Promise<Move> {
  const move = db.sql`
    point as (select * from turn_point(${sessionId}, ${turnId}, ${at})),
    move as (
      insert into rewinds (session_id, from_head, to_head, files)
      select ${sessionId}, (select head_id from sessions where id = ${sessionId}), head_id, ${files}::boolean from point
      returning to_head as head_id, (select since from point where files) as since, created_at as moved_at)`;
  return (await moveHead(db, sessionId, false, move))!;
}

/** Takes back the latest rewind that still stands. Call it in a transaction. */
export async function undoRewindHead(db: Db, sessionId: string): Promise<Move> {
  const move = db.sql`
    move as (
      update rewinds set undone = true
      where ordinal = (select max(ordinal) from rewinds where session_id = ${sessionId} and not undone)
        and to_head is not distinct from (select head_id from sessions where id = ${sessionId})
      returning from_head as head_id, case when files then created_at end as since, clock_timestamp() as moved_at)`;
  const moved = await moveHead(db, sessionId, true, move);
  if (moved) return moved;
  const message =
    'The session was not rewound, or has gone on since. To return to a rewound turn, rewind to its "end".';
  throw new Refusal(409, "nothing_to_undo", message);
}

/** A failed turn cannot carry on from a conversation that is no longer its own. */
export const refuseIfRewound = (sql: Sql, turnId: string): Query => sql`
  select refuse(409, 'session_moved_on', 'The session has been rewound since this turn.')
  from turns t join rewinds r using (session_id) where t.id = ${turnId} and r.created_at > t.ended_at and not r.undone`;

/** Returns the fork's id. */
export async function forkSession(
  db: Db,
  sessionId: string,
  { turnId, at, title }: Partial<Point> & { title?: string },
): Promise<string> {
  const { sql } = db;
  const id = randomUUID();
  const head = turnId
    ? sql`select head_id from turn_point(${sessionId}, ${turnId}, ${at!})`
    : sql`select id from chain(${sessionId}) m where not exists (select from turns where id = m.turn_id and active offset 0)
        limit 1`;
  await changeSession(db, { sessionId }, [sql`select fork_session(${sessionId}, ${id}, (${head}), ${title ?? null})`]);
  return id;
}

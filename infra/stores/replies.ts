import { id as uuid } from "../../schema/common.ts";
import type { TurnOptions } from "../../schema/turn-options.ts";
import type { WaitingFor } from "../../schema/turn.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";

export interface Reply {
  id: string;
  sessionId: string;
  turnId: string;
  afterEvent: number;
  /** Unix seconds. */
  created: number;
  echo: Record<string, unknown> | null;
}

/** A reply, and how it and its turn stand. */
export interface KnownReply extends Reply {
  key: string | null;
  agent: string;
  finished: boolean;
  ended: boolean;
  waitingFor: WaitingFor | null;
  /** A later reply carried its turn on. */
  superseded: boolean;
}

export interface NewReply extends Pick<Reply, "id" | "echo"> {
  userId: string;
  chat: string | null;
  request: string;
  key: string | null;
  /**
   * The client's number for this attempt, or "unique" when the request holds an id that only a retry repeats. With
   * neither, it is never taken for a repeat.
   */
  attempt: number | "unique" | undefined;
}

const known = (sql: Sql, userId: string) => sql`
  select r.*, floor(extract(epoch from r.created_at))::float8 as created, t.agent, t.status, t.started_at, t.ended_at,
    t.ended_at is not null as ended, t.waiting_for,
    exists (select from replies later where later.turn_id = r.turn_id and later.ordinal > r.ordinal) as superseded
  from replies r join turns t on t.id = r.turn_id where r.user_id = ${userId}`;

const first = async <Row>(rows: PromiseLike<readonly Row[]>) => (await rows)[0];

/** `turn` and `afterEvent` are queries for one value. The second may refer to the turn as `t`. */
export function insertReply(sql: Sql, reply: NewReply, turn: Query, afterEvent: Query): Query {
  const { id, userId, chat, request, key, attempt, echo } = reply;
  return sql`
    insert into replies (id, user_id, session_id, turn_id, after_event, chat, request, key, attempts, echo)
    select ${id}, ${userId}, t.session_id, t.id, (${afterEvent}), ${chat}, ${request}, ${key},
      array[${typeof attempt === "number" ? attempt : 0}::int], ${echo ? json(sql, echo) : null}::json
    from turns t where t.id = (${turn})`;
}

export const setTurnOptions = (sql: Sql, turn: Query, options: TurnOptions): Query =>
  sql`update turns set options = ${json(sql, options)} where id = (${turn})`;

export const getReply = (sql: Sql, userId: string, id: string) =>
  first(sql<KnownReply[]>`${known(sql, userId)} and r.id = ${id}`);

export const latestInChat = (sql: Sql, userId: string, chat: string, agent?: string) =>
  first(sql<KnownReply[]>`${known(sql, userId)} and chat = ${chat} and t.agent = coalesce(${agent ?? null}, t.agent)
    order by r.ordinal desc limit 1`);

/** The latest reply of the turn that waits for one of these calls. */
export const replyAwaiting = (sql: Sql, userId: string, callIds: string[]) =>
  first(sql<KnownReply[]>`${known(sql, userId)} and r.turn_id in (
    select turn_id from approvals where call_id = any (${callIds}::text[]) and status = 'pending')
    order by r.ordinal desc limit 1`);

const numberOf = ({ attempt }: NewReply) => (typeof attempt === "number" ? attempt : null);

const requestLock = (sql: Sql, { request }: NewReply) => sql`130, hashtext(${request})`;

/**
 * The reply to another attempt at this request. A numbered attempt takes one that no attempt of its number has, and
 * never one that its client has gone on from. If a later attempt has overtaken it, it takes only one that is still
 * being written: after that, the same request is an honest repeat.
 */
function repeatOf(sql: Sql, reply: NewReply): Query {
  const number = numberOf(reply);
  const fits =
    number === null
      ? sql`status <> 'failed'`
      : sql`${number}::int <> all (attempts) and not (said is not null and (followed or superseded))
          and case when ${number}::int > all (attempts) then coalesce(ended_at, now()) > now() - interval '15 minutes'
            else not ended and said is null end`;
  return sql`
    select * from (${known(sql, reply.userId)} and request = ${reply.request} order by r.ordinal desc limit 100) recent
    where ${fits} order by (select max(n) from unnest(attempts) n) desc, ordinal desc limit 1`;
}

/** Finds that reply and counts this attempt, under a lock that lasts as long as the transaction. */
export async function findRepeat(sql: Sql, reply: NewReply): Promise<KnownReply | undefined> {
  const number = numberOf(reply);
  const [, [repeat]] = await sql.batch([
    sql`select pg_advisory_xact_lock(${requestLock(sql, reply)})`,
    sql<KnownReply[]>`
      with best as (${repeatOf(sql, reply)}), counted as (
        update replies set attempts = attempts || ${number}::int
        where id = (select id from best) and ${number}::int is not null)
      select * from best`,
  ]);
  return repeat;
}

/** Refuses the transaction if the request is, or may be about to be, a repeat, or if its chat has an origin. */
export function requireNew(sql: Sql, reply: NewReply, agent: string): Query[] {
  const refuse = sql`select refuse(409, 'not_new', 'This request is not the first of its conversation.')`;
  return [
    sql`${refuse} where not pg_try_advisory_xact_lock(${requestLock(sql, reply)})`,
    sql`${refuse} where exists (${repeatOf(sql, reply)})
      ${reply.chat ? sql`or exists (${originOf(sql, reply.userId, reply.chat, agent)})` : sql``}`,
  ];
}

/** The reply that a request goes on from. `place` is its exchange in the client's history, from 0. */
export type Base = KnownReply & { place: number; atHead: boolean };

/** Only the first request to go on from a reply finds it at the head of its session. */
const claim = (sql: Sql, best: Query) =>
  first(sql<Base[]>`
    with best as (${best}),
    claimed as (update replies set followed = true where id = (select id from best) and not followed returning id)
    select *, exists (select from claimed) as at_head from best`);

export const releaseClaim = (sql: Sql, id: string): Query => sql`update replies set followed = false where id = ${id}`;

export const claimReply = (sql: Sql, userId: string, id: string) =>
  claim(sql, sql`select *, -1 as place from (${known(sql, userId)} and r.id = ${id}) one`);

export interface Seen {
  keys: string[];
  saids: string[];
  /** Which replies count although the client's text is not what they recorded. */
  tolerates: "none" | "undelivered" | "all";
  /** The one exchange whose turn may still be active. */
  openPlace: number;
}

/** The reply that covers the longest beginning of a client's history. */
export const claimLongestMatch = (sql: Sql, userId: string, { keys, saids, tolerates, openPlace }: Seen) =>
  claim(
    sql,
    sql`select m.*, seen.place::int - 1 as place
    from unnest(${keys}::text[], ${saids}::text[]) with ordinality seen (key, said, place),
    lateral (${known(sql, userId)} and r.key = seen.key order by r.ordinal desc limit 100) m
    where (m.said = seen.said or ${tolerates}::text = 'all' or (m.said is null and ${tolerates}::text = 'undelivered'))
      and not m.superseded
      and case when m.ended then m.started_at is not null else not m.followed and seen.place - 1 = ${openPlace} end
    order by seen.place desc, m.said is distinct from seen.said, m.followed, m.ordinal desc limit 1`,
  );

/** Whether the turn, after this event, asks for one of these kinds or has an approval resolved. */
export const asksChange = (
  sql: Sql,
  { sessionId, turnId }: Reply,
  after: number,
  kinds: readonly string[],
): Query => sql`
  select from events where session_id = ${sessionId} and sequence > ${after} and turn_id = ${turnId} and (
    type = 'approval.resolved'
    or type = 'approval.requested' and data ->> 'approver' = 'user' and data ->> 'kind' = any (${kinds}::text[])) limit 1`;

export const recordDelivery = (sql: Sql, id: string, said: string, finished: boolean): Query =>
  sql`update replies set said = ${said}, finished = ${finished} where id = ${id}`;

const originOf = (sql: Sql, userId: string, chat: string, agent: string) =>
  sql<{ sessionId: string; turnId: string | null; fits: boolean }[]>`
    (select r.session_id, r.turn_id, true as fits from replies r join turns t on t.id = r.turn_id
      where r.user_id = ${userId} and chat = ${chat} and t.agent = ${agent} order by r.ordinal limit 1)
    union all select id, null, agent = ${agent} and specialists is null from sessions
      where id = ${uuid.safeParse(chat).data ?? null}::uuid and user_id = ${userId}
    order by turn_id nulls last`;

/** Where a chat that matches no reply begins: before its first turn, or in the user's session that it names. */
export const chatOrigin = (sql: Sql, userId: string, chat: string, agent: string) =>
  first(originOf(sql, userId, chat, agent));

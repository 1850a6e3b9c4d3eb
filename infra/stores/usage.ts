import type { Page, PageQuery } from "../../schema/common.ts";
import type { Budgets } from "../../schema/config/budgets.ts";
import type { UsageQuery, UsageTotal } from "../../schema/usage.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { paged } from "./scope.ts";

export interface Spent {
  tokens: number;
  usd: number;
}

/** Where a user stands before a call. A sum is null when the config has no budget for it. */
export interface Standing {
  userId: string;
  suspended: boolean;
  turn: Spent | null;
  user: Spent | null;
  instance: Spent | null;
}

const today = (sql: Sql) => sql`(now() at time zone 'utc')::date`;

/** For the turn's user, unless another is named. */
export function readStanding(sql: Sql, budgets: Budgets, of: { userId?: string; turnId?: string }): Query<Standing> {
  const { turn, userPerDay, users, instance } = budgets;
  const sum = (wanted: unknown, rows: () => Query) =>
    wanted
      ? sql`(select json_build_object('tokens', coalesce(sum(charged_tokens), 0), 'usd', coalesce(sum(charged_usd), 0))
          from ${rows()})`
      : sql`null::json`;
  const since = () => (instance?.per === "ever" ? sql`'-infinity'` : sql`date_trunc(${instance!.per}, ${today(sql)})`);
  const perUser = userPerDay || Object.keys(users).length > 0;
  return sql`
    select u.id as user_id, exists (select from suspensions where user_id = u.id) as suspended,
      ${sum(turn && of.turnId, () => sql`model_requests where turn_id in (select turn_tree(${of.turnId!}))`)} as turn,
      ${sum(perUser, () => sql`usage_totals where user_id = u.id and day = ${today(sql)}`)} as user,
      ${sum(instance, () => sql`usage_totals where user_id = '' and day >= ${since()}`)} as instance
    from (select coalesce(${of.userId ?? null}::text, (select user_id from turns where id = ${of.turnId ?? null})) as id) u`;
}

/** Counts a wait on quota. Run it before the turn is paused, which is how a repeat is recognised. */
export const countQuotaWait = (sql: Sql, turnId: string, model: string): Query => sql`
  insert into usage_totals as u (user_id, model, quota_waits)
  select unnest(array[user_id, '']), ${model}, 1 from turns where id = ${turnId} and status = 'running'
  on conflict (user_id, day, model, slot) do update set quota_waits = u.quota_waits + 1`;

/** Room for a day's totals among the cursors. The largest cursor then still names a date that Postgres has. */
const totalsPerDay = 1e9;

export function listUsage(sql: Sql, query: UsageQuery & PageQuery & { userId?: string }): Promise<Page<UsageTotal>> {
  const { by, from, to, model, userId } = query;
  const key = (dimension: (typeof by)[number], column: Query) => (by.includes(dimension) ? column : sql`null::text`);
  const owners = userId ? sql`user_id = ${userId}` : by.includes("user") ? sql`user_id <> ''` : sql`user_id = ''`;
  const [ofUser, ofModel] = [key("user", sql`user_id`), key("model", sql`model`)];
  const chosen = sql`usage_totals where ${owners}
    ${from ? sql`and day >= ${from}::text::date` : sql``} ${to ? sql`and day <= ${to}::text::date` : sql``}
    ${model ? sql`and model = ${model}` : sql``}`;
  // A cursor holds its day, so that only the days of one page are added up.
  const first = sql`date '1970-01-01' + ${Math.floor((query.cursor ?? 0) / totalsPerDay)}::int`;
  const ofPage = sql`and day between ${first} and (select coalesce(max(day), ${first}) from (
    select distinct day, ${ofUser}, ${ofModel} from ${chosen} and day > ${first} order by day limit ${query.limit + 1}) later)`;
  // Without days it counts rows, and each user has at least one.
  const upToPage = sql`and user_id = any (array(
    select distinct user_id from ${chosen} order by user_id limit ${(query.cursor ?? 0) + query.limit + 1}))`;
  const rows = sql`
    select coalesce(day::date - '1970-01-01', 0) * ${totalsPerDay}::bigint
      + row_number() over (partition by day order by user_id, model) as ordinal, * from (
      select ${key("day", sql`day::text`)} as day, ${ofUser} as user_id,
        ${ofModel} as model, sum(requests)::bigint as requests, sum(failures)::bigint as failures,
        sum(fallbacks)::bigint as fallbacks, sum(quota_waits)::bigint as quota_waits,
        sum(input_tokens)::bigint as input_tokens, sum(output_tokens)::bigint as output_tokens,
        sum(cache_read_tokens)::bigint as cache_read_tokens, sum(cache_write_tokens)::bigint as cache_write_tokens,
        round(sum(cache_read_tokens) / nullif(sum(input_tokens), 0), 4)::float8 as cache_hit_rate,
        round(sum(cost_usd)::numeric, 9)::float8 as cost_usd
      from ${chosen} ${by.includes("day") ? ofPage : by.includes("user") ? upToPage : sql``}
      group by 1, 2, 3) totals`;
  return paged(sql, rows, query);
}

// Fills a database by copying the rows that real requests made, so a new table or column needs no work here.

/** One copy in five belongs to one of this many other users. */
export const otherUsers = 1000;

const uniqueTexts = new Set([
  "id",
  "call_id",
  "cause",
  "key",
  "slug",
  "fingerprint",
  "request",
  "origin",
  "subject_key",
  "sender_id",
]);
const pastTimes = /^(created|updated|started|ended|finished|occurred|due)_at$/;

/** Runs `make`, and gives what `multiply` needs to find the rows that it made. */
export async function sample(sql, make) {
  const next = async () => Number((await sql`select nextval('ordinals')`)[0].nextval);
  const from = await next();
  const made = await make();
  return { from, to: await next(), made };
}

const readTables = (sql) => sql`
  select table_name as name, json_object_agg(column_name, udt_name order by ordinal_position) as columns
  from information_schema.columns where table_schema = 'public' and is_generated = 'NEVER' and is_identity = 'NO'
    and table_name <> 'history_queue' and table_name not like 'pg\\_%'
  group by 1`;

/**
 * Adds copies of a sample. Ids that the sample made are new in each copy, and the others stay.
 * `shared` gives some copies to other users, and `set` has SQL for columns, in which `n` is the copy's number.
 */
export async function multiply(db, { from, to }, copies, { shared = false, set = {} } = {}) {
  await db.begin(async (sql) => {
    // No triggers or foreign-key checks: the copies are as consistent as the sample.
    await sql`set local session_replication_role = replica`;
    const tables = await readTables(sql);
    const inSample = `ordinal between ${from} and ${to}`;
    const withIds = tables.filter(({ columns }) => columns.ordinal && columns.id === "uuid");
    const made = await sql.unsafe(
      withIds.map(({ name }) => `select id from ${name} where ${inSample}`).join(" union "),
    );
    const list = `'{${made.map(({ id }) => id).join()}}'`;
    const ids = `any (${list}::uuid[])`;
    const [{ base }] = await sql`select nextval('ordinals') as base`;
    await sql`select setval('ordinals', ${Number(base) + (copies + 1) * (to - from)})`;

    const renamed = (column) => `overlay(${column}::text placing id_prefix from 1)`;
    const other = `'user-' || n / 5 % ${otherUsers}`;
    function value(column, type) {
      if (set[column]) return set[column];
      if (column === "ordinal") return `ordinal - ${from} + ${base} + n * ${to - from}`;
      if (column === "recency") return `recency - ${from} + ${base} + n * ${to - from}`;
      if (type === "uuid") return `case when ${column} = ${ids} then ${renamed(column)}::uuid else ${column} end`;
      if (column === "thread")
        return `case when thread = any (${list}::text[]) then ${renamed(column)} else thread end`;
      if (type === "text" && uniqueTexts.has(column)) return `${column} || '-' || n`;
      if (pastTimes.test(column)) return `${column} - interval '2 hours' - (${copies} - n) * interval '1 second'`;
      if (column === "quiet_from") return "null";
      if (shared && column === "user_id") return `case when n % 5 = 0 then ${other} else user_id end`;
      if (shared && column === "shelf") return `case when n % 5 = 0 then 'user ' || ${other} else shelf end`;
      return `"${column}"`;
    }
    for (const { name, columns } of tables) {
      const links = Object.keys(columns).filter((column) => columns[column] === "uuid");
      const belongs = columns.ordinal ? inSample : links.map((column) => `${column} = ${ids}`).join(" or ");
      if (!belongs) continue;
      await sql.unsafe(`
        with sample as materialized (select * from ${name} where ${belongs})
        insert into ${name} (${Object.keys(columns)
          .map((column) => `"${column}"`)
          .join()})
        select ${Object.entries(columns)
          .map(([column, type]) => value(column, type))
          .join()}
        from (select n::bigint, left(md5(n::text)::uuid::text, 13) as id_prefix from generate_series(1, ${copies}) n offset 0) copy,
          lateral (select * from sample where n > 0 offset 0) original
        on conflict do nothing`);
    }
  });
}

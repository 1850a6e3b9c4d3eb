import { multiply, otherUsers, sample } from "./multiply.ts";
import { addKnowledge, chatter, decide, runAutomation, runBatch, settle } from "./objects.ts";

/** Makes the rows to be copied, as the user `api`. */
export async function takeSamples(perdure, api) {
  const { id: automationId } = await api.post("/v1/automations", { prompt: "Hello", schedule: null });
  await perdure.api.request("PUT", "/v1/collections/shared", { agents: ["main"] });
  const take = (make) => sample(perdure.sql, () => make().finally(() => settle(perdure)));
  const talk = async (content, session) => {
    session ??= api.session((await api.post("/v1/sessions", {})).id);
    const { turnId } = await session.send(content);
    if (content === "refund") await decide(api, session, turnId);
    await api.ended(turnId);
    return session;
  };
  const long = await talk("Hello");
  await settle(perdure);
  const [before] = await perdure.sql`select last_event from sessions where id = ${long.id}`;
  return {
    automationId,
    long: { ...(await take(() => talk("refund", long))), id: long.id, firstEvent: Number(before.last_event) },
    plain: await take(() => talk("Hello")),
    story: await take(() => talk("story")),
    tool: await take(() => talk("look")),
    approval: await take(() => talk("refund")),
    batch: await take(async () => runBatch(api, (await api.post("/v1/sessions", {})).id)),
    run: await take(() => runAutomation(api, automationId)),
    knowledge: await take(() => addKnowledge(api, "sample")),
    room: await take(async () => {
      const { id } = await api.post("/v1/rooms", { members: ["member"] });
      await talk("look", perdure.as("member").session(id));
    }),
    chat: await take(() => chatter(perdure)),
    document: await take(() => perdure.api.request("PUT", "/v1/collections/shared/documents/sample", "Weigh letters.")),
    workspace: await take(() => api.post("/v1/sessions", { workspace: "sample" })),
  };
}

/** Repeats the last turn of a session. */
async function lengthen(sql, long, turns) {
  const [{ events, messages }] = await sql`
    select last_event - ${long.firstEvent} as events,
      (select count(*) from messages where session_id = s.id and ordinal > ${long.from}) as messages
    from sessions s where id = ${long.id}`;
  const later = (column, step) => `${column} + n * ${step}`;
  await multiply(sql, long, turns, {
    set: {
      sequence: later("sequence", events),
      after_event: later("after_event", events),
      depth: later("depth", messages),
      // A provider refuses a conversation in which two calls have one id.
      parts: `regexp_replace(parts::text, '("(callId|vendorId)" *: *"[^"]+)', '\\1-' || n, 'g')::json`,
    },
  });
  await sql`update messages m set parent_id = line.parent_id
    from (select id, lag(id) over (order by depth) as parent_id from messages where session_id = ${long.id}) line
    where m.id = line.id and m.parent_id <> line.parent_id`;
  await sql`update sessions s set last_event = last_event + ${events * turns},
    head_id = (select id from messages where session_id = s.id order by depth desc limit 1) where id = ${long.id}`;
}

/** Brings the database to about this many sessions. */
export async function fill(sql, samples, sessions) {
  await sql`insert into users (id) select 'user-' || n from generate_series(0, ${otherUsers}::int) n`;
  await lengthen(sql, samples.long, Math.ceil(sessions / 30));
  const shares = {
    plain: 0.05,
    story: 0.35,
    tool: 0.15,
    approval: 0.15,
    batch: 0.05,
    run: 0.1,
    knowledge: 0.1,
    room: 0.001,
    workspace: 0.05,
    document: 0.05,
  };
  for (const [name, share] of Object.entries(shares)) {
    await multiply(sql, samples[name], Math.ceil(sessions * share), {
      shared: !["run", "room", "document"].includes(name),
    });
  }
  const owner = `'user-' || n % ${otherUsers}`;
  await multiply(sql, samples.chat, Math.ceil(sessions * 0.05), { set: { user_id: owner } });
  // A year of daily totals for the user and the installation, and a month for each of the others.
  await sql`insert into usage_totals (user_id, day, model, slot, requests)
    select id, current_date - age, 'chat/default', slot, 1
    from (select id from users where id = 'heavy' or id like 'user-%' union all select '') owners, lateral (select id like 'user-%' as other) kind,
      generate_series(1, case when other then 30 else 365 end) age, generate_series(0, case when other then 0 else 15 end) slot`;
  await sql`vacuum analyze`;
}

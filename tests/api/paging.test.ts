import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";

const perdure = await startPerdure();
after(perdure.close);
const { api, mock, sql } = perdure;

async function inPages(caller, path, limit) {
  const items = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await caller.get(
      `${path}${path.includes("?") ? "&" : "?"}limit=${limit}${cursor && `&cursor=${cursor}`}`,
    );
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

test("pages of a conversation follow its head, however it has branched", async () => {
  const history = fc.array(fc.oneof({ arbitrary: fc.constant("add"), weight: 3 }, { arbitrary: fc.nat(), weight: 1 }), {
    maxLength: 25,
    size: "max",
  });
  const property = fc.asyncProperty(history, fc.integer({ min: 1, max: 6 }), async (moves, limit) => {
    const { id } = await api.post("/v1/sessions", {});
    const lines = [[]];
    let line = [];
    for (const move of moves) {
      if (move === "add") {
        await sql`select append_message(${id}, gen_random_uuid(), 'user', null, text_parts('Hi'))`;
        const [head] =
          await sql`select m.id, turn_id from messages m join sessions s on head_id = m.id where s.id = ${id}`;
        lines.push((line = [...line, head]));
      } else {
        line = lines[move % lines.length];
        await sql`update sessions set head_id = ${line.at(-1)?.id ?? null} where id = ${id}`;
      }
    }
    const messages = await inPages(api, `/v1/sessions/${id}/messages`, limit);
    assert.deepEqual(
      messages.map((message) => message.id),
      line.map((message) => message.id),
    );
    const checkpoints = await inPages(api, `/v1/sessions/${id}/checkpoints`, limit);
    assert.deepEqual(
      checkpoints.map(({ turnId, current }) => [turnId, current]),
      lines.slice(1).map((each) => [each.at(-1).turn_id, line.includes(each.at(-1))]),
    );
  });
  await fc.assert(property, { numRuns: 20, seed: 1 });
});

test("a list across sessions holds a user's own rows and their rooms', in order and once each", async () => {
  const [owner, member] = ["owner", "member"].map((name) => api.with({ "x-perdure-user": name }));
  const model = `chat/${mock.script(({ messages }) => (messages.at(-1).role === "user" ? call("refund", { key: "a" }) : "Done")).name}`;
  const room = await owner.post("/v1/rooms", { members: ["member"] });
  const own = (await owner.post("/v1/sessions", {})).id;
  const theirs = (await member.post("/v1/sessions", {})).id;
  const asked = [];
  for (const [as, sessionId] of [
    [member, room.id],
    [owner, own],
    [member, theirs],
    [owner, room.id],
    [member, room.id],
  ]) {
    const { turnId } = await as.session(sessionId).send("Go", { model });
    const events = await as.session(sessionId).until((event) => event.approvalId && event.turnId === turnId);
    await as.post(`/v1/approvals/${events.at(-1).approvalId}`, { decision: "deny" });
    await as.ended(turnId);
    asked.push({ turnId, sessionId });
  }
  const turnsIn = (...ids) => asked.filter(({ sessionId }) => ids.includes(sessionId)).map(({ turnId }) => turnId);
  const listed = async (as, path) => (await inPages(as, path, 2)).map(({ turnId }) => turnId);
  assert.deepEqual(await listed(owner, "/v1/approvals"), turnsIn(own, room.id));
  assert.deepEqual(await listed(member, "/v1/approvals?newestFirst=true"), turnsIn(theirs, room.id).toReversed());
  assert.deepEqual(await listed(api, "/v1/admin/approvals"), turnsIn(own, theirs, room.id));
  const sessions = async (as) => (await inPages(as, "/v1/sessions", 1)).map(({ id }) => id);
  assert.deepEqual(await sessions(member), [theirs, room.id]);

  await owner.request("PATCH", `/v1/rooms/${room.id}`, { members: [] });
  assert.deepEqual(await listed(owner, "/v1/approvals"), turnsIn(own, room.id));
  assert.deepEqual(await listed(member, "/v1/approvals"), turnsIn(theirs));
  assert.deepEqual(await sessions(member), [theirs]);
});

test("usage is the same in pages of any size, however it is grouped", async () => {
  await sql`insert into usage_totals (user_id, day, model, slot, requests)
    select owner, date '2020-01-01' + day * day, model, slot, 1 + day
    from unnest(array['', 'ann', 'bob']) owner, unnest(array['a/x', 'a/y']) model, generate_series(0, 3) day,
      generate_series(0, 2) slot`;
  for (const [by, count] of Object.entries({
    "day,user,model": 16,
    "day,model": 8,
    day: 4,
    "user,model": 4,
    user: 2,
    "": 1,
  })) {
    const path = `/v1/admin/usage?by=${by}&to=2020-12-31`;
    const { items } = await api.get(path);
    assert.equal(items.length, count);
    for (const limit of [1, 3]) assert.deepEqual(await inPages(api, path, limit), items);
  }
  assert.deepEqual((await api.get(`/v1/admin/usage?cursor=${"9".repeat(15)}`)).items, []);
});

test("a list by age gives every old row, also behind one that is younger than its place", async () => {
  const session = await perdure.session(() => "Hello");
  const ids = [];
  for (let count = 0; count < 4; count++) ids.push((await session.ask("Go")).id);
  const old = [ids[0], ids[2]];
  await sql`update turns set created_at = now() - interval '2 days' where id in ${sql(old)}`;
  for (const limit of [1, 100]) {
    const listed = await inPages(api, "/v1/admin/turns?olderThan=1d&status=completed", limit);
    assert.deepEqual(
      listed.map(({ id }) => id),
      old,
    );
  }
});

test("the list of users skips nobody when one is deleted between two pages", async () => {
  for (const userId of ["first", "second", "third"]) await api.post("/v1/keys", { userId });
  const { length } = (await api.get("/v1/admin/users?limit=1000")).items;
  const { nextCursor } = await api.get(`/v1/admin/users?limit=${length - 1}`);
  await sql`delete from users where id = 'first'`;
  assert.partialDeepStrictEqual((await api.get(`/v1/admin/users?cursor=${nextCursor}`)).items, [{ id: "third" }]);
});

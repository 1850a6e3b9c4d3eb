import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { recall } from "../../activities/memory/recall.ts";
import { searchItems } from "../../activities/memory/search.ts";
import { connectPostgres } from "../../infra/postgres/connect.ts";
import { putItems } from "../../infra/stores/context-items.ts";
import { turnViewer } from "../../infra/stores/viewers.ts";
import { pdf } from "../providers/sample-files.ts";
import { scratchFolder } from "../support/environment.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { textsOf, userOf } from "./support.ts";

const perdure = await startPerdure({ config: { agents: { support: {} } } });
const { api, mock } = perdure;
// This process stands for a second worker, with an index of its own.
const sql = connectPostgres(perdure.services.databaseUrl);
const worker = { db: { sql, wakeups: {} }, home: perdure.home, config: { current: { memory: {} } } };
after(() => sql.end().then(perdure.close));

const newUser = () => userOf(perdure, randomUUID());
const saying = (...replies) => `chat/${mock.script(replies).name}`;
async function recalled(turnId, text, options = {}) {
  const [viewer] = await turnViewer(sql, turnId);
  const { memory, learning } = await recall(worker, viewer, { text, exclude: new Set(), compacted: true, ...options });
  return [...memory, ...learning].map((hit) => hit.text).toSorted();
}

test("an item is found at once, and a correction or deletion shows in every process", async () => {
  const user = newUser();
  const elsewhere = async (query) =>
    textsOf({ items: await searchItems(worker, { userId: user.name }, { query, limit: 5 }) });
  const [{ id }] = await user.remember({ text: "I drive a red Volvo", metadata: { z: 1, a: 2 } }, "My cat is Miso");
  const { items } = await user.get("/v1/memories/search?q=driving");
  assert.deepEqual(
    items.map((hit) => [hit.id, hit.metadata, hit.score > 0]),
    [[id, { z: 1, a: 2 }, true]],
  );
  assert.deepEqual(await elsewhere("volvo"), ["I drive a red Volvo"]);

  await user.request("PATCH", `/v1/memories/${id}`, { text: "I ride a bicycle" });
  for (const search of [user.search, elsewhere]) {
    assert.deepEqual([await search("volvo"), await search("bicycles")], [[], ["I ride a bicycle"]]);
  }
  assert.deepEqual(textsOf(await user.get("/v1/memories")), ["My cat is Miso", "I ride a bicycle"]);

  assert.equal((await user.request("DELETE", `/v1/memories/${id}`)).status, 204);
  assert.deepEqual([await user.search("bicycle"), await elsewhere("bicycle")], [[], []]);
  assert.equal((await user.request("GET", `/v1/memories/${id}`)).status, 404);
});

test("a write that commits after a later one is found, and one that rolls back is not", async () => {
  const user = newUser();
  const item = (text) => [{ id: randomUUID(), source: "memory", userId: user.name, text }];
  await user.remember("plum first");
  await sql.begin(async (tx) => {
    await putItems(tx, item("plum slow"));
    await user.remember("plum quick");
    assert.equal((await user.search("plum")).length, 2);
  });
  await assert.rejects(sql.begin((tx) => putItems(tx, item("plum never")).then(() => Promise.reject(new Error("No")))));
  assert.deepEqual((await user.search("plum")).toSorted(), ["plum first", "plum quick", "plum slow"]);
});

test("bad input is refused with its field, and stores nothing", async () => {
  const user = newUser();
  const bad = [
    { text: " " },
    { text: "x".repeat(32_001) },
    { text: "x", occurredAt: "soon" },
    { text: "x", metadata: [] },
  ];
  for (const item of bad) {
    const { status, body } = await user.request("POST", "/v1/memories", { items: [{ text: "fine" }, item] });
    assert.equal(status, 400);
    assert.match(body.error.message, /^items\.1\./);
  }
  assert.equal((await user.request("GET", "/v1/memories/search")).status, 400);
  await user.remember("a\0b \ud800 %_\\ ' :* & |");
  assert.deepEqual(textsOf(await user.get("/v1/memories")), ["ab  %_\\ ' :* & |"]);
  assert.deepEqual(await user.search("' :* & | ("), []);
});

test("no search or recall shows another user's item, or an inactive, expired or other session's one", async () => {
  const [user, other] = [newUser(), newUser()];
  await other.remember("quince of another");
  const [mine, elsewhere] = [await perdure.session(["Hi"], { as: user }), await user.post("/v1/sessions", {})];
  const turn = await mine.ask("Hello");
  const items = [
    { text: "quince approved" },
    { text: "quince of this session", sessionId: mine.id },
    { text: "quince pending", active: false },
    { text: "quince expired", expiresAt: new Date(Date.now() - 1000) },
    { text: "quince of that session", sessionId: elsewhere.id },
  ].map((item) => ({ ...item, id: randomUUID(), source: "learning", userId: user.name }));
  await putItems(sql, items);
  const shown = ["quince approved", "quince of this session"];
  assert.deepEqual(await recalled(turn.id, "quince"), shown);
  assert.deepEqual(await recalled(turn.id, "quince", { exclude: new Set([items[0].id]) }), shown.slice(1));
  assert.deepEqual(textsOf(await user.context("quince", `&sessionId=${mine.id}`)).toSorted(), shown);
  for (const { id, text } of items) {
    const path = `/v1/context/item?ref=learning:${id}&sessionId=${mine.id}`;
    assert.equal((await user.request("GET", path)).status, shown.includes(text) ? 200 : 404);
    assert.equal((await other.request("GET", `/v1/context/item?ref=learning:${id}`)).status, 404);
  }
  assert.equal((await other.request("GET", `/v1/context/search?q=quince&sessionId=${mine.id}`)).status, 404);
});

test("many matching memories do not crowd learning out of recall, nor the other way round", async () => {
  const user = newUser();
  const turn = await (await perdure.session(["Hi"], { as: user })).ask("Hello");
  const item = (source, text) => ({ id: randomUUID(), source, userId: user.name, text });
  const many = (source, word) => Array.from({ length: 100 }, (_, index) => item(source, `${word} ${word} ${index}`));
  const rare = { damson: "The user makes damson jam in a copper pan", sloe: "I pick a sloe or two along the lane" };
  await putItems(sql, [item("learning", rare.damson), item("memory", rare.sloe)]);
  await putItems(sql, [...many("memory", "damson"), ...many("learning", "sloe")]);
  const [damson, sloe] = [await recalled(turn.id, "damson"), await recalled(turn.id, "sloe")];
  assert.deepEqual([damson.length, damson.includes(rare.damson)], [6 + 1, true]);
  assert.deepEqual([sloe.length, sloe.includes(rare.sloe)], [1 + 4, true]);
});

test("a stored item reaches the prompt of its user's later session, until it is forgotten", async () => {
  const [user, other] = [newUser(), newUser()];
  const [{ id }] = await user.remember("我对花生过敏");
  async function isTold(as) {
    const session = await perdure.session(["好的"], { as });
    await session.ask("推荐一个不会过敏的甜点");
    return JSON.stringify(session.requests[0].body).includes("花生");
  }
  assert.deepEqual([await isTold(user), await isTold(other)], [true, false]);
  await user.request("DELETE", `/v1/memories/${id}`);
  assert.equal(await isTold(user), false);
});

test("a room and its specialists see the room's memory and no member's, and it stays in the room", async () => {
  const [owner, member] = [newUser(), newUser()];
  const [secret] = await owner.remember("medlar PRIVATE");
  await member.remember("medlar PRIVATE too");
  await (await perdure.session(["Noted"], { as: owner })).ask("medlar PRIVATE talk");
  const room = await owner.post("/v1/rooms", { members: [member.name], specialists: ["support"] });
  await member.use("memory_save", { text: "medlar shared" }, { sessionId: room.id, said: "Go: medlar shared" });

  const inRoom = { sessionId: room.id };
  const found = await owner.use("context_search", { query: "medlar" }, inRoom);
  assert.deepEqual(
    JSON.parse(found).hits.flatMap(({ ref, text }) => (ref.startsWith("memory:") ? text : [])),
    ["medlar shared"],
  );
  assert.doesNotMatch(found, /PRIVATE/);
  for (const tool of ["context_get", "memory_forget"]) {
    assert.match(await owner.use(tool, { ref: `memory:${secret.id}` }, inRoom), /There is no/);
  }

  const { name, requests } = mock.script([call("context_search", { query: "medlar" }), "Done"]);
  const tasks = [{ key: "a", prompt: "Look", agent: "support", model: `chat/${name}` }];
  await owner.get(`/v1/batches/${(await owner.post("/v1/batches", { ...inRoom, tasks })).id}?wait=60`);
  assert.match(JSON.stringify(requests), /medlar shared/);
  assert.doesNotMatch(JSON.stringify(requests), /PRIVATE/);
  const turns =
    await sql`select t.id from turns t join sessions s on s.id = t.session_id where ${room.id} in (s.id, s.parent_id)`;
  for (const { id } of turns) assert.deepEqual(await recalled(id, "medlar", { compacted: false }), ["medlar shared"]);

  assert.deepEqual(await member.search("medlar"), ["medlar PRIVATE too"]);
  assert.deepEqual(
    (await member.history("Go")).items.map(({ sessionId }) => sessionId),
    [room.id],
  );
  const [shared] = (await member.get(`/v1/memories?roomId=${room.id}`)).items;
  await owner.request("PATCH", `/v1/rooms/${room.id}`, { members: [] });
  for (const path of [`/v1/memories?roomId=${room.id}`, `/v1/memories/${shared.id}`]) {
    assert.equal((await member.request("GET", path)).status, 404);
  }
  assert.deepEqual((await member.history("Go")).items, []);
});

test("history is searched and recalled, but not once it is rewound or deleted", async () => {
  const user = newUser();
  const session = await perdure.session(["Noted", "Fine"], { as: user, title: "Trip" });
  const first = await session.ask("We fly to Lisbon");
  const second = await session.ask("The hotel is the Avenida");
  const hotel = ["user: The hotel is the Avenida"];
  // The worker indexes without being asked.
  await eventually(async () => (await sql`select from history_queue where session_id = ${session.id}`).length === 0);
  assert.deepEqual(await recalled(first.id, "Which hotel?"), hotel);
  assert.deepEqual(await recalled(first.id, "Which hotel?", { compacted: false }), []);
  const [hit] = (await user.history("hotels")).items;
  assert.deepEqual([hit.sessionId, hit.title, hit.text], [session.id, "Trip", hotel[0]]);
  const read = JSON.parse(await user.use("context_get", { ref: `history:${hit.messageId}` }));
  assert.equal((await user.get(`/v1/context/item?ref=${read.next}`)).text, "assistant: Fine");

  await user.post(`/v1/sessions/${session.id}/rewind`, { turnId: second.id });
  assert.deepEqual([await recalled(first.id, "hotel"), textsOf(await user.history("hotel"))], [[], []]);
  await user.post(`/v1/sessions/${session.id}/rewind/undo`);
  assert.deepEqual(await recalled(first.id, "hotel"), hotel);

  await user.request("DELETE", `/v1/sessions/${session.id}`);
  assert.doesNotMatch(await user.use("history_search", { query: "Lisbon hotel" }), /Lisbon|Avenida/);
});

test("a turn that opts out of memory is found only from its own session", async () => {
  const user = newUser();
  const session = await perdure.session(["Sure"], { as: user, memory: false });
  await session.ask("Off the record: gooseberry");
  assert.deepEqual(textsOf(await user.context("gooseberry")), []);
  assert.equal((await user.history("gooseberry", `&sessionId=${session.id}`)).items.length, 1);
});

test("the tools save, correct and forget, store no secret, and leave no copy in history", async () => {
  const user = newUser();
  const [ref] = /memory:[\w-]+/.exec(
    await user.use("memory_save", { text: "Allergic to walnuts" }, { said: "I am allergic to walnuts" }),
  );
  await user.use("memory_update", { ref, text: "Allergic to hazelnuts" }, { said: "No, allergic to hazelnuts" });
  assert.match(await user.use("memory_update", { ref, text: "Allergic to nothing" }), /waits/);
  assert.match(await user.use("memory_list", {}), /hazelnuts/);
  assert.match(await user.use("context_search", { query: "allergies" }), /hazelnuts/);
  assert.match(await user.use("memory_save", { text: `The key is sk-${"a1B2".repeat(10)}` }), /secret/);
  await user.use("memory_forget", { ref });
  assert.deepEqual(textsOf(await user.get("/v1/memories")), []);
  assert.doesNotMatch(textsOf(await user.context("allergic")).join(), /Allergic|nuts/);
});

test("memory files are kept in step, whoever changes them, and a link leads nowhere", async () => {
  const user = newUser();
  const [folder, outside] = [realpathSync(scratchFolder()), scratchFolder()];
  mkdirSync(join(folder, "memory/people"), { recursive: true });
  writeFileSync(join(outside, "secret.md"), "Ana OUTSIDE");
  symlinkSync(join(outside, "secret.md"), join(folder, "memory/link.md"));
  writeFileSync(join(folder, "memory/people/ana.md"), "\uFEFF# Ana\r\n\r\nLikes figs.\r\n");
  const script = ["Hi", call("write", { path: "memory/people/bo.md", content: "Bo keeps bees" }), "Done"];
  const { id, workspaceId } = await user.post("/v1/sessions", { workspace: { folder }, model: saying(...script) });
  const turn = await user.session(id).ask("Hello");
  const here = (text) => recalled(turn.id, text, { compacted: false });
  // A turn waits only briefly for the files to be indexed.
  const indexed = (text, count) =>
    eventually(async () => (await sql`select from context_items where text like ${text}`).length === count, text);
  await indexed("%Likes figs.", 1);
  assert.deepEqual(await here("Ana"), ["# Ana\n\nLikes figs."]);
  assert.deepEqual(await user.search("Ana"), []);

  await user.session(id).ask("Write");
  await indexed("Bo keeps bees", 1);
  await user.request("PUT", `/v1/workspaces/${workspaceId}/file?path=memory/people/ana.md`, "Ana likes dates.");
  assert.deepEqual(await here("Ana"), ["Ana likes dates."]);
  rmSync(join(folder, "memory/people/bo.md"));
  assert.deepEqual(await user.search("bees", `&sessionId=${id}`), []);
  rmSync(join(folder, "memory"), { recursive: true });
  await here("Ana");
  await indexed("Ana likes dates.", 0);
  assert.deepEqual(await here("Ana"), []);
});

const upload = (name, body) =>
  api.request("PUT", `/v1/collections/handbook/documents/${encodeURIComponent(name)}`, body);

test("a collection is searched and cited by its agents for every user, and changed only by the admin", async () => {
  const user = newUser();
  await api.request("PUT", "/v1/collections/handbook", { agents: ["support"] });
  await upload("hr/leave.md", "\uFEFF# Leave\r\n\r\nAsk first.\r\n\r\n## Sabbaticals\r\n\r\nAfter five years.\r\n");
  await upload("desk.html", "<h1>Desks</h1><script>sabbatical()</script><p>Book a desk.</p>");
  const [hit] = JSON.parse(await user.use("context_search", { query: "sabbatical" }, { agent: "support" })).hits;
  assert.deepEqual(
    [hit.cite, hit.text],
    ["handbook/hr/leave.md > Leave > Sabbaticals", "## Sabbaticals\n\nAfter five years."],
  );
  assert.match(await user.use("document_search", { query: "sabbatical" }), /^Nothing/);
  assert.match(await user.use("context_get", { ref: hit.ref }), /There is no/);
  assert.match(await user.use("memory_forget", { ref: hit.ref.split(":")[1] }, { agent: "support" }), /There is no/);

  await upload("hr/leave.md", "No sabbaticals.");
  const found = async (q) => textsOf(await user.context(q, "&sources=document"));
  assert.deepEqual(
    [await found("sabbatical"), await found("desk")],
    [["No sabbaticals."], ["# Desks\n\nBook a desk."]],
  );
  await api.request("DELETE", "/v1/collections/handbook/documents/desk.html");
  assert.deepEqual(await found("desk"), []);

  await upload("invoice.pdf", atob(pdf));
  assert.deepEqual(await found("total"), ["Total due 42"]);
  for (const [name, body, code] of [
    ["invoice.pdf", "%PDF-1.7 and no more", "unreadable_document"],
    ["empty.md", " \n", "unreadable_document"],
    ["binary.txt", "a\0b", "unreadable_document"],
  ]) {
    assert.equal((await upload(name, body)).body.error.code, code);
  }
  assert.deepEqual(await found("total"), ["Total due 42"]);
  await api.request("DELETE", "/v1/collections/handbook");
  assert.deepEqual(await found("sabbatical"), []);
  assert.equal((await upload("late.md", "Late")).status, 404);
});

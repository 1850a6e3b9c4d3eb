import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";
import { printed, userKey } from "../api/callers.ts";
import { call, refuses, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { gate } from "../support/wait.ts";

const perdure = await startPerdure();
after(perdure.close);
const { api, mock } = perdure;

const post = (session, action, body, headers) => api.post(`/v1/sessions/${session.id}/${action}`, body, headers);
const texts = async (session) => (await session.messages()).map(({ text }) => text);
async function refusal(session, action, body, as = api) {
  const { status, body: answer } = await as.request("POST", `/v1/sessions/${session.id}/${action}`, body);
  return `${status} ${answer.error?.code}`;
}
async function conversation(...questions) {
  const session = await perdure.session((request) => `Re ${userTexts(request).at(-1)}`);
  const turns = [];
  for (const question of questions) turns.push((await session.ask(question)).id);
  return { session, turns };
}

test("after a rewind the model and the list have only what came before, and rewound turns can be returned to", async () => {
  const { session, turns } = await conversation("one", "two", "three");
  const whole = await session.messages();
  assert.deepEqual(await post(session, "rewind", { turnId: turns[1] }), {
    headId: whole[1].id,
    restored: [],
    skipped: [],
  });
  assert.equal((await session.until("session.rewound")).at(-1).headId, whole[1].id);
  await session.ask("other");
  assert.deepEqual(userTexts(session.requests.at(-1)), ["one", "other"]);
  assert.deepEqual(await texts(session), ["one", "Re one", "other", "Re other"]);
  const { items } = await api.get(`/v1/sessions/${session.id}/checkpoints`);
  assert.deepEqual(
    items.map(({ text, current }) => `${text} ${current}`),
    ["one true", "two false", "three false", "other true"],
  );
  assert.equal(await refusal(session, "rewind/undo"), "409 nothing_to_undo");

  await post(session, "rewind", { turnId: turns[2], at: "end" });
  assert.deepEqual(await session.messages(), whole);
  await session.ask("four");
  assert.deepEqual(userTexts(session.requests.at(-1)), ["one", "two", "three", "four"]);
  await post(session, "rewind", { turnId: turns[0] });
  await session.ask("anew");
  assert.deepEqual(userTexts(session.requests.at(-1)), ["anew"]);
});

test("rewinds are undone last first, and a repeated request counts once", async () => {
  const { session, turns } = await conversation("one", "two");
  await post(session, "rewind", { turnId: turns[1] });
  for (const _ of [1, 2]) await post(session, "rewind", { turnId: turns[0] }, { "idempotency-key": session.id });
  assert.deepEqual(await texts(session), []);
  await post(session, "rewind/undo");
  assert.deepEqual(await texts(session), ["one", "Re one"]);
  await post(session, "rewind/undo");
  assert.deepEqual(await texts(session), ["one", "Re one", "two", "Re two"]);
  assert.equal(await refusal(session, "rewind/undo"), "409 nothing_to_undo");
});

test("a fork goes its own way, keeps its blobs and outlives the original", async () => {
  mock.onTool("long", () => "word ".repeat(20_000));
  const session = await perdure.session([call("look", { key: "long" }), "Seen", "Second", "Forked", "Again"], {
    title: "Mine",
  });
  const first = await session.ask("one");
  await session.ask("two");
  const { id, title, workspaceId } = await post(session, "fork", { turnId: first.id });
  assert.deepEqual([title, workspaceId], ["Mine", (await api.get(`/v1/sessions/${session.id}`)).workspaceId]);
  assert.equal((await texts(session)).length, 6);
  assert.equal((await api.request("DELETE", `/v1/sessions/${session.id}`)).status, 204);

  const fork = api.session(id);
  assert.equal((await fork.ask("other")).text, "Forked");
  assert.deepEqual(userTexts(session.requests.at(-1)), ["one", "other"]);
  const [, blobId] = /the id "([\w-]+)"/.exec(toolOutputs(session.requests.at(-1))[0]);
  assert.equal(await (await api.send("GET", `/v1/blobs/${blobId}`)).text(), "word ".repeat(20_000));
  await post(fork, "rewind", { turnId: first.id, at: "end" });
  assert.deepEqual(await texts(fork), ["one", "", "", "Seen"]);
});

test("an image in a fork still reaches the model once the original is deleted", async () => {
  const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
  const session = await perdure.session(["A dot", "Black"]);
  await session.ask([{ type: "file", mediaType: "image/png", data }]);
  const fork = api.session((await post(session, "fork", {})).id);
  await api.request("DELETE", `/v1/sessions/${session.id}`);
  assert.equal((await fork.ask("What colour?")).text, "Black");
  assert.ok(JSON.stringify(session.requests[1].body).includes(data));
});

test("a fork keeps a session's limits and denials, and none of its grants", async () => {
  const owner = await userKey(perdure, "default");
  const session = await perdure.session([], { reviewer: "full_access", permissionMode: "normal" });
  await perdure.sql`update sessions set remembered = '{"a": "allowed", "b": "denied"}' where id = ${session.id}`;
  const { id, reviewer, title } = await owner.post(`/v1/sessions/${session.id}/fork`, { title: "Copy" });
  const [{ remembered }] = await perdure.sql`select remembered from sessions where id = ${id}`;
  assert.deepEqual([reviewer, title, remembered], ["user", "Copy", { b: "denied" }]);
  for (const body of [{ reviewer: "full_access" }, { permissionMode: "trust" }]) {
    assert.equal((await owner.request("PATCH", `/v1/sessions/${id}`, body)).status, 403);
  }
});

test("an active turn blocks a rewind, and a fork leaves it out", async () => {
  const held = gate();
  const session = await perdure.session(["First", ["Sec", held.pass, "ond"]]);
  const first = await session.ask("one");
  const { turnId } = await session.send("two");
  await session.until((event) => event.text === "Sec");
  assert.equal(await refusal(session, "rewind", { turnId: first.id }), "409 turn_active");
  assert.equal(await refusal(session, "fork", { turnId }), "409 turn_active");
  for (const body of [{}, { turnId, at: "start" }]) {
    assert.deepEqual(await texts(api.session((await post(session, "fork", body)).id)), ["one", "First"]);
  }
  held.open();
  assert.equal((await api.ended(turnId)).text, "Second");
});

test("a wrong turn, a member and the resuming of a rewound turn are refused", async () => {
  const session = await perdure.session([refuses(400)]);
  const { id: turnId } = await session.ask("one");
  const {
    turns: [foreign],
  } = await conversation("elsewhere");
  await api.post("/v1/keys", { userId: "member" });
  await perdure.sql`insert into session_members values (${session.id}, 'member')`;
  for (const action of ["rewind", "fork"]) {
    for (const wrong of [foreign, randomUUID()])
      assert.equal(await refusal(session, action, { turnId: wrong }), "404 not_found");
    assert.equal(await refusal(session, action, { at: "start" }), "400 invalid_request");
    assert.equal(await refusal(session, action, { turnId }, api.with({ "x-perdure-user": "member" })), "403 forbidden");
  }
  await post(session, "rewind", { turnId });
  assert.equal((await api.request("POST", `/v1/admin/turns/${turnId}/resume`)).body.error.code, "session_moved_on");
});

test("the command line lists, rewinds, undoes and forks", async () => {
  const { session, turns } = await conversation("one", "two");
  const run = (...args) => printed(perdure, args);
  assert.match(await run("rewind", session.id), /^Rewound/);
  assert.equal(
    await run("checkpoints", session.id),
    `${turns[0]}\tcurrent\t0\t"one"\n${turns[1]}\trewound\t0\t"two"\n`,
  );
  await run("rewind", session.id, "--undo");
  assert.equal((await texts(session)).length, 4);
  assert.deepEqual(await texts(api.session((await run("fork", session.id, turns[0])).trim())), ["one", "Re one"]);
});

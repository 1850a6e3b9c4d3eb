import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call, refuses, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";

const panel = (name, more) => ({
  members: [`chat/${name}-a`, `anthropic/${name}-b`],
  model: `chat/${name}-lead`,
  ...more,
});
const perdure = await startPerdure({
  config: {
    mixtures: {
      both: panel("both"),
      one: panel("one"),
      none: panel("none", { timeout: "200ms" }),
      stop: panel("stop"),
      crash: panel("crash"),
    },
  },
});
const { api, mock } = perdure;
after(perdure.close);

async function start(name, a, b, lead) {
  const requests = Object.entries({ a, b, lead }).map(
    ([role, replies]) => mock.script(replies, `${name}-${role}`).requests,
  );
  const session = api.session((await api.post("/v1/sessions", { model: `mixture/${name}` })).id);
  return { session, requests, turnId: (await session.send("Which way?")).turnId };
}
const drafts = async (turnId) => (await api.get(`/v1/turns/${turnId}/drafts`)).items;

test("members draft side by side, once, and only the answering model reads their drafts", async () => {
  const asked = [Promise.withResolvers(), Promise.withResolvers()];
  const member = (index, text) => async () => (asked[index].resolve(), await asked[1 - index].promise, text);
  const lead = [call("current_time"), "Straight on.", "Yes."];
  const { session, requests, turnId } = await start(
    "both",
    member(0, "<think>Hm</think>Northwards"),
    member(1, "Southwards"),
    lead,
  );
  assert.equal((await api.ended(turnId)).text, "Straight on.");
  assert.deepEqual(
    requests.map(({ length }) => length),
    [1, 1, 2],
  );
  assert.match(userTexts(requests[2][0])[0], /"Northwards".*"Southwards".*Which way\?$/s);
  assert.deepEqual(userTexts(requests[2][1]), userTexts(requests[2][0]));

  const history = await perdure.historyOf(`turn/${turnId}`);
  const activities = history.events.flatMap(
    (event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? [],
  );
  assert.equal(activities.filter((name) => name === "writeDraft").length, 2);
  const payloads = history.events.flatMap((event) => [
    ...(event.activityTaskScheduledEventAttributes?.input.payloads ?? []),
    ...(event.activityTaskCompletedEventAttributes?.result.payloads ?? []),
  ]);
  const elsewhere = [
    payloads.map(({ data }) => String(data)),
    await session.messages(),
    await session.untilEnded(turnId),
  ];
  assert.doesNotMatch(JSON.stringify(elsewhere), /Northwards/);
  const { items } = await api.get(`/v1/model-requests?turnId=${turnId}`);
  assert.deepEqual(
    items.map(({ purpose }) => purpose),
    ["draft", "draft", "answer", "answer"],
  );

  const next = await session.ask("Sure?");
  assert.deepEqual(
    (await drafts(next.id)).map(({ text }) => text),
    ["Northwards", "Southwards"],
  );
  assert.deepEqual(
    requests[1][1].messages.flatMap(({ calls }) => calls),
    [],
  );
});

test("a failed member is left out", async () => {
  const { requests, turnId } = await start("one", [refuses(500)], ["Southwards"], ["South."]);
  assert.equal((await api.ended(turnId)).text, "South.");
  assert.match(userTexts(requests[2][0])[0], /Draft 1: "Southwards"/);
  assert.deepEqual(await drafts(turnId), [
    { model: "chat/one-a", text: null, reason: "server_error" },
    { model: "anthropic/one-b", text: "Southwards", reason: null },
  ]);
});

test("with every member failed or late, the model answers alone", async () => {
  const { requests, turnId } = await start("none", [never], [never], ["Alone."]);
  assert.equal((await api.ended(turnId)).text, "Alone.");
  assert.deepEqual(userTexts(requests[2][0]), ["Which way?"]);
  assert.deepEqual(
    (await drafts(turnId)).map(({ reason }) => reason),
    ["timeout", "timeout"],
  );
});

test("a cancel stops the members", async () => {
  const { requests, turnId } = await start("stop", [never], [never], []);
  await eventually(() => requests[0].length + requests[1].length === 2, "both requests");
  await api.post(`/v1/turns/${turnId}/cancel`);
  await Promise.all([requests[0][0].closed, requests[1][0].closed]);
  assert.deepEqual([(await api.ended(turnId)).status, requests[2].length], ["cancelled", 0]);
});

test("an unknown mixture is refused", async () => {
  const { status, body } = await api.request("POST", "/v1/sessions", { model: "mixture/other" });
  assert.equal(status, 400);
  assert.match(body.error.message, /mixture\/both/);
});

test("after a crash, only the member that had not finished is asked again", async () => {
  const { requests, turnId } = await start("crash", ["Northwards"], [never, "Southwards"], ["On."]);
  await eventually(async () => requests[1].length === 1 && (await drafts(turnId)).length === 1, "the first draft");
  await perdure.main.kill();
  await perdure.restart();
  assert.equal((await api.ended(turnId)).text, "On.");
  assert.deepEqual(
    requests.map(({ length }) => length),
    [1, 2, 1],
  );
});

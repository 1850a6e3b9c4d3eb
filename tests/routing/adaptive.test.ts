import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { advise } from "../../activities/routing/adaptive/advise.ts";
import { call, refuses } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";

const perdure = await startPerdure({
  config: (mock) => ({
    providers: {
      own: {
        protocol: "openai-chat",
        baseUrl: `${mock.url}/v1`,
        models: { first: { contextWindow: 20_000 }, second: {} },
      },
    },
    routing: { priority: ["own/first", "own/second"], adaptive: "apply" },
    agents: { fixed: { model: "own/first" }, bare: { tools: [] }, alone: { fallbacks: [] } },
    mixtures: { pair: { members: ["own/second"], model: "own/first" } },
  }),
});
const { api, mock } = perdure;
after(perdure.close);

const open = async (fields) => api.session((await api.post("/v1/sessions", fields)).id);
const ask = async (content, session, message) => (await open(session)).ask(content, message);
const decisionOf = async ({ id }) => (await api.get(`/v1/admin/routing/decisions?turnId=${id}`)).items[0];
const scriptBoth = () => ["first", "second"].map((name) => mock.script(() => name, name).requests);

test("a request goes to the first model that it fits", async () => {
  scriptBoth();
  assert.equal((await ask("Hi")).text, "first");
  const turn = await ask("Word ".repeat(20_000));
  const { baseline, advised, candidates, outcome } = await decisionOf(turn);
  assert.deepEqual([baseline, advised, candidates[0].lacks], ["own/first", "own/second", "window"]);
  assert.deepEqual([outcome.status, outcome.model, outcome.attempts], ["completed", "own/second", 1]);
});

test("work on code gets the coding profile, unless the session names one", async () => {
  const [requests] = scriptBoth();
  const turn = await ask("Fix the bug in src/main.ts");
  await ask("Fix the bug in src/main.ts", { profile: "assistant" });
  await ask("Name a colour");
  assert.equal((await decisionOf(turn)).advisedProfile, "coding");
  assert.deepEqual(
    requests.map(({ body }) => /working on code/.test(JSON.stringify(body))),
    [true, false, false],
  );
});

test("a model that keeps failing is passed over, but not in a choice, a mixture or a running tool loop", async () => {
  scriptBoth();
  const looping = Promise.withResolvers();
  const release = Promise.withResolvers();
  mock.script([[() => (looping.resolve(), release.promise), call("current_time")]], "first");
  const { turnId } = await (await open()).send("Loop");
  await looping.promise;

  mock.script(() => refuses(500), "first");
  for (let count = 0; count < 3; count++) await ask("Hi");
  scriptBoth();
  release.resolve();
  assert.equal((await ask("Hi")).text, "second");
  assert.equal((await api.ended(turnId)).text, "first");
  for (const [session, message] of [
    [{ model: "own/first" }],
    [{ agent: "fixed" }],
    [{ model: "mixture/pair" }],
    [{}, { model: "own/first" }],
  ]) {
    const turn = await ask("Hi", session, message);
    assert.deepEqual([turn.text, await decisionOf(turn)], ["first", undefined]);
  }
  assert.equal((await ask("Hi", { agent: "alone" })).text, "first");
  assert.equal((await ask("Hi", { agent: "bare" })).text, "first");

  const report = perdure.cli(["routing"]);
  assert.equal(await report.exited, 0);
  assert.match(report.stdout, /^mode\tadvised\tran\tturns\t.*^apply\town\/second\town\/second\t\d+\t/ms);
});

test("advice never lacks what another candidate has, and follows the list while nothing fails", async () => {
  const candidate = fc.record({ failures: fc.nat(50), successes: fc.nat(50), lacks: fc.constantFrom(null, "window") });
  await fc.assert(
    fc.property(fc.array(candidate, { minLength: 1, maxLength: 30, size: "max" }), (drawn) => {
      const all = drawn.map((each, index) => ({
        ...each,
        model: String(index),
        attempts: each.failures + each.successes,
      }));
      const fitting = all.find(({ lacks }) => !lacks);
      assert.equal(all[advise(all)].lacks, fitting ? null : "window");
      assert.equal(advise(all.map((each) => ({ ...each, failures: 0 }))), fitting?.model ?? "0");
    }),
    { seed: 20_270_102 },
  );
});

// What needs no engine. The real ones are in engines.slow.test.ts.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { bridgeTools, compact } from "../../activities/runtimes/bridge-tools.ts";
import { readInput } from "../../activities/runtimes/codex/read-input.ts";
import { digestOf } from "../../activities/runtimes/digest.ts";
import { makeHome } from "../../activities/runtimes/homes.ts";
import { EnginePool } from "../../activities/runtimes/pool.ts";
import { readLines } from "../../activities/runtimes/read-lines.ts";
import { toInput } from "../../activities/providers/openai-responses-input.ts";
import { provider } from "../../schema/config/providers.ts";
import { scratchFolder } from "../support/environment.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

const check = (property) => fc.assert(property, { seed: 9 });
const spec = (name) => ({ name, description: "Does it. Well.", inputSchema: { type: "object" } });
const says = (role, text) => ({ role, parts: [{ type: "text", text }] });
const input = fc.dictionary(fc.string(), fc.string()).map((each) => JSON.parse(JSON.stringify(each)));

const config = (mock) => ({
  providers: { max: { protocol: "anthropic", baseUrl: mock.url, subscription: { token: "dummy-setup-token" } } },
  agents: { coder: { runtime: "codex" }, backed: { runtime: "claude", fallbacks: ["chat/spare"] } },
  runtimes: { folder: "nothing-here" },
});
const perdure = await startPerdure({ config });
after(() => perdure.close());

test("the message, the session, the agent and then the credential pick the runtime", async () => {
  async function missing(fields, message) {
    const turn = await (await perdure.session(["Hi"], { provider: "anthropic", ...fields })).ask("Hello", message);
    if (turn.status === "completed") return "none";
    assert.match(turn.error.message, /npm install/);
    const [{ error }] = await perdure.sql`select error from model_requests where turn_id = ${turn.id}`;
    return /^The (\w+) engine is not installed\. Run "npm install --prefix nothing-here @/.exec(error)[1];
  }
  assert.equal(await missing({}), "none");
  assert.equal(await missing({ provider: "max" }), "claude");
  assert.equal(await missing({ agent: "coder" }), "codex");
  assert.equal(await missing({ agent: "coder", runtime: "claude" }), "claude");
  assert.equal(await missing({ agent: "coder", runtime: "claude" }, { runtime: "native" }), "none");

  perdure.mock.script(["From the spare."], "spare");
  assert.equal(await missing({ agent: "backed" }), "none");
  const onlyEngine = await perdure.session([], { provider: "max" });
  assert.equal((await onlyEngine.ask("Hello", { runtime: "native" })).error.reason, "runtime_unavailable");
  const { token } = await perdure.api.post("/v1/tokens", { agent: "main" });
  const visitor = perdure.api.with({ authorization: `Bearer ${token}` });
  assert.equal((await visitor.request("POST", "/v1/sessions", { runtime: "claude" })).status, 403);
  const { turnId } = await visitor.session(onlyEngine.id).send("Hello");
  assert.equal((await perdure.api.ended(turnId)).error.reason, "runtime_unavailable");
  for (const body of [
    { runtime: "other" },
    { runtime: "claude", model: "chat/m" },
    { runtime: "codex", model: "max/m" },
  ]) {
    const { status, body: refusal } = await perdure.api.request("POST", "/v1/sessions", body);
    assert.deepEqual([status, refusal.error.message.split(":")[0]], [400, "runtime"]);
  }
});

/** With no engine installed, a turn that may use the subscription gets as far as looking for one. */
async function maySubscribe(turnId) {
  const { error } = await perdure.api.ended(turnId);
  return { engine_missing: true, runtime_unavailable: false }[error.reason];
}

const asVisitor = async () =>
  perdure.api.with({ authorization: `Bearer ${(await perdure.api.post("/v1/tokens", { agent: "main" })).token}` });

test("no fork, batch or automation of a public session uses a subscription", async () => {
  const { api, sql } = perdure;
  for (const isPublic of [false, true]) {
    const schedule = { at: new Date(Date.now() + 3_600_000).toISOString() };
    const session = await perdure.session([call("schedule_task", { prompt: "Later", schedule }), "Set."], {
      permissionMode: "trust",
    });
    const sender = isPublic ? await asVisitor() : api;
    await api.ended((await sender.session(session.id).send("Remind me")).turnId);
    await api.request("PATCH", `/v1/sessions/${session.id}`, { model: "max/m" });
    const fork = await api.post(`/v1/sessions/${session.id}/fork`, {});
    const batch = await api.post("/v1/batches", { sessionId: session.id, tasks: [{ key: "one", prompt: "Go" }] });
    const task = await eventually(async () => (await sql`select id from turns where batch_id = ${batch.id}`)[0]);
    const found = [await maySubscribe(task.id), await maySubscribe((await api.session(fork.id).send("Go")).turnId)];

    const [{ id }] = await sql`select id from automations where made_in = ${session.id}`;
    await api.request("PATCH", `/v1/automations/${id}`, { model: "max/m" });
    await api.request("DELETE", `/v1/sessions/${session.id}`);
    found.push(await maySubscribe((await api.post(`/v1/automations/${id}/runs`, {})).turnId));
    assert.deepEqual(found, [!isPublic, !isPublic, !isPublic]);
  }
});

test("a visitor cannot have a private automation run, and their answer makes a session public", async () => {
  const { api } = perdure;
  const visitor = await asVisitor();
  const { id } = await api.post("/v1/automations", { prompt: "Mine", schedule: null, permissionMode: "trust" });
  const asking = await perdure.session([call("run_scheduled_task", { id }), "No."], { permissionMode: "trust" });
  await api.ended((await visitor.session(asking.id).send("Run it")).turnId);
  assert.match((await asking.until("tool.finished")).at(-1).output, /other permissions/);

  const session = await perdure.session([call("ask_user", { question: "Which?" }), "Thanks."]);
  const { turnId } = await session.send("Ask");
  const { approvalId } = (await session.until("approval.requested")).at(-1);
  await visitor.post(`/v1/approvals/${approvalId}`, { answer: "This" });
  await api.ended(turnId);
  assert.equal(await maySubscribe((await session.send("Go", { model: "max/m" })).turnId), false);
});

test("homes that were abandoned a day ago are swept, and others stay", async () => {
  process.env.PERDURE_HOME = scratchFolder();
  const homes = join(process.env.PERDURE_HOME, "engines");
  for (const name of ["old", "busy"]) mkdirSync(join(homes, name, "sessions"), { recursive: true });
  utimesSync(join(homes, "old"), 0, 0);
  const made = basename(await makeHome());
  await eventually(() => !readdirSync(homes).includes("old"));
  assert.deepEqual(readdirSync(homes).toSorted(), ["busy", made]);
});

test("an engine's lines are read whole, however its output is cut", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "\r", "\u2028", "\u2029", "字") });
  const property = fc.asyncProperty(fc.array(fc.record({ text })), fc.nat(99), async (messages, at) => {
    const bytes = Buffer.from(messages.map((each) => `${JSON.stringify(each)}\n`).join(""));
    const output = Readable.from([bytes.subarray(0, at), bytes.subarray(at)], { objectMode: false });
    const read = [];
    readLines(output, assert.fail, (message) => read.push(message));
    await finished(output);
    assert.equal(JSON.stringify(read), JSON.stringify(messages));
  });
  await fc.assert(property, { seed: 9 });
});

test("a subscription must suit its provider", () => {
  const accepts = (settings) => provider.safeParse(settings).success;
  assert.ok(accepts({ preset: "anthropic", subscription: { token: "dummy" } }));
  assert.ok(accepts({ preset: "openai", subscription: { authFile: "auth.json" } }));
  assert.ok(!accepts({ preset: "openai", subscription: { token: "dummy" } }));
  assert.ok(!accepts({ preset: "anthropic", subscription: {} }));
  assert.ok(!accepts({ preset: "anthropic", apiKey: "dummy", subscription: { token: "dummy" } }));
});

test("a call goes through the bridge and back unchanged, and only to tools that the engine has", async () => {
  const tools = ["look", "tool_catalog_expand", "expanded"].map(spec);
  const names = fc.constantFrom("look", "tool_catalog_expand", "expanded", "hidden");
  await check(
    fc.property(names, input, (name, given) => {
      const messages = [{ role: "assistant", parts: [{ type: "tool_call", callId: "1", name, input: given }] }];
      const { request, restore } = bridgeTools({ system: "", tools, messages });
      const [sent] = request.messages[0].parts;
      assert.ok(request.tools.some((tool) => tool.name === sent.name));
      assert.deepEqual(restore({ name: sent.name, arguments: JSON.stringify(sent.input) }), {
        name,
        arguments: JSON.stringify(given),
      });
    }),
  );
});

test("a compact description is short, and keeps its list", async () => {
  await check(
    fc.property(fc.string({ maxLength: 900, size: "max" }), (prose) => {
      const [head, ...items] = compact(`${prose}\n- critic\n- poet`).split("\n");
      assert.ok(head.length <= 242 && prose.startsWith(head.replace(/ …$/, "")));
      assert.deepEqual(items, ["- critic", "- poet"]);
    }),
  );
});

test("the proxy reads back the conversation that Codex was given", async () => {
  const text = fc.string().map((each) => `.${each}`);
  const step = fc.tuple(text, fc.array(fc.tuple(input, fc.string()), { maxLength: 3 })).map(([said, calls]) => {
    const asked = calls.map(([given], at) => ({ type: "tool_call", callId: `c${at}`, name: "look", input: given }));
    const parts = calls.map(([, output], at) => ({
      type: "tool_result",
      callId: `c${at}`,
      name: "look",
      status: "error",
      output,
    }));
    return [
      { role: "assistant", parts: [{ type: "text", text: said }, ...asked] },
      calls.length > 0 ? { role: "tool", parts } : says("user", said),
    ];
  });
  await check(
    fc.property(text, fc.array(step), (system, steps) => {
      const messages = [says("user", "Hello"), ...steps.flat()];
      const items = [{ type: "message", role: "developer", content: system }, ...toInput(messages, false)];
      assert.deepEqual(readInput(items, { messages }), { system, messages });
      assert.throws(() => readInput(items, { messages: [...messages, says("assistant", "More")] }));
    }),
  );
});

test("a digest ignores how text was split, and nothing that it says", async () => {
  await check(
    fc.property(fc.string(), fc.string(), (a, b) => {
      const split = { role: "assistant", parts: [a, b].map((text) => ({ type: "text", text })) };
      assert.equal(digestOf(1, [split]), digestOf(1, [says("assistant", a + b)]));
      assert.notEqual(digestOf(1, [split]), digestOf(1, [says("assistant", `${a}.${b}`)]));
      assert.notEqual(digestOf(1, [split]), digestOf(2, [split]));
    }),
  );
});

test("a full pool frees an engine that only waits, queues otherwise, and lets a cancelled turn leave", async () => {
  const pool = new EnginePool();
  const { signal } = new AbortController();
  const first = await pool.open(1, signal);
  const cancel = new AbortController();
  const [cancelled, second] = [pool.open(1, cancel.signal), pool.open(1, signal)];
  cancel.abort("cancelled");
  await assert.rejects(cancelled, (reason) => reason === "cancelled");
  assert.ok(!first.signal.aborted);
  pool.park("turn", first, 60_000);
  assert.ok(!(await second).signal.aborted && first.signal.aborted && !pool.take("turn"));
});

// What needs no engine. The real ones are in engines.slow.test.ts.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { bridgeTools, compact } from "../../activities/runtimes/bridge-tools.ts";
import { readInput } from "../../activities/runtimes/codex/read-input.ts";
import { digestOf } from "../../activities/runtimes/digest.ts";
import { EnginePool } from "../../activities/runtimes/pool.ts";
import { toInput } from "../../activities/providers/openai-responses-input.ts";
import { provider } from "../../schema/config/providers.ts";
import { startPerdure } from "../support/perdure.ts";

const check = (property) => void fc.assert(property, { seed: 9 });
const spec = (name) => ({ name, description: "Does it. Well.", inputSchema: { type: "object" } });
const says = (role, text) => ({ role, parts: [{ type: "text", text }] });
const input = fc.dictionary(fc.string(), fc.string()).map((each) => JSON.parse(JSON.stringify(each)));

test("the message, the session, the agent and then the credential pick the runtime", async () => {
  const config = (mock) => ({
    providers: { max: { protocol: "anthropic", baseUrl: mock.url, subscription: { token: "dummy-setup-token" } } },
    agents: { coder: { runtime: "codex" }, backed: { runtime: "claude", fallbacks: ["chat/spare"] } },
    runtimes: { folder: "nothing-here" },
  });
  await using perdure = await startPerdure({ config });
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

test("a subscription must suit its provider", () => {
  const accepts = (settings) => provider.safeParse(settings).success;
  assert.ok(accepts({ preset: "anthropic", subscription: { token: "dummy" } }));
  assert.ok(accepts({ preset: "openai", subscription: { authFile: "auth.json" } }));
  assert.ok(!accepts({ preset: "openai", subscription: { token: "dummy" } }));
  assert.ok(!accepts({ preset: "anthropic", subscription: {} }));
  assert.ok(!accepts({ preset: "anthropic", apiKey: "dummy", subscription: { token: "dummy" } }));
});

test("a call goes through the bridge and back unchanged, and only to tools that the engine has", () => {
  const tools = ["look", "tool_catalog_expand", "expanded"].map(spec);
  const names = fc.constantFrom("look", "tool_catalog_expand", "expanded", "hidden");
  check(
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

test("a compact description is short, and keeps its list", () => {
  check(
    fc.property(fc.string({ maxLength: 900, size: "max" }), (prose) => {
      const [head, ...items] = compact(`${prose}\n- critic\n- poet`).split("\n");
      assert.ok(head.length <= 242 && prose.startsWith(head.replace(/ …$/, "")));
      assert.deepEqual(items, ["- critic", "- poet"]);
    }),
  );
});

test("the proxy reads back the conversation that Codex was given", () => {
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
  check(
    fc.property(text, fc.array(step), (system, steps) => {
      const messages = [says("user", "Hello"), ...steps.flat()];
      const items = [{ type: "message", role: "developer", content: system }, ...toInput(messages, false)];
      assert.deepEqual(readInput(items, { messages }), { system, messages });
      assert.throws(() => readInput(items, { messages: [...messages, says("assistant", "More")] }));
    }),
  );
});

test("a digest ignores how text was split, and nothing that it says", () => {
  check(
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

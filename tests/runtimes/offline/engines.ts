// What holds for the two engines alone.
import assert from "node:assert/strict";
import { chmodSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { listen } from "../../support/listen.ts";
import { call, toolOutputs, userTexts } from "../../support/mock/server.ts";
import { eventually, gate, never } from "../../support/wait.ts";
import { pdf, png } from "../../providers/sample-files.ts";
import { enginesFolder } from "../offline.ts";
import { signInToken, startWithEngines, ways } from "./support.ts";

const agents = {
  main: { instructions: "THE SYSTEM PROMPT" },
  critic: { model: "keyed/critic", runtime: "claude", tools: ["look"] },
  poet: { model: "gemini/poet", runtime: "codex", tools: ["look"] },
};
const perdure = await startWithEngines({ config: { agents }, env: { A_WORKERS_SECRET: "dummy-worker-secret" } });
after(() => perdure.close());
const { api, mock, sql, front } = perdure;
const both = [ways.claude, ways["codex through the proxy"]];
const forBoth = (check) => Promise.all(both.map(check));
const reasonsOf = async ({ id }) =>
  (await sql`select reason from model_requests where turn_id = ${id} order by ordinal`).map(({ reason }) => reason);
const noEngines = () => eventually(() => perdure.engines().length === 0, "the engines to end");

async function configure(config) {
  const reloads = () => perdure.logs().split("config reloaded").length;
  const before = reloads();
  perdure.writeConfig({ agents, ...config });
  await eventually(() => reloads() > before);
}

/** How often this namespace has been asked to reach an address that is not its own. */
function triesToLeave() {
  const [names, counts] = readFileSync("/proc/net/snmp", "utf8")
    .split("\n")
    .map((line) => line.split(" "));
  return Number(counts[names.indexOf("OutNoRoutes")]);
}

test("an engine holds no secret or prompt in its arguments or environment, and contacts only its provider", async () => {
  const before = triesToLeave();
  const held = gate();
  const sessions = await Promise.all(
    Object.values(ways)
      .slice(1)
      .map((way) => perdure.session([[held.pass, "Hi"]], way)),
  );
  const sent = await Promise.all(sessions.map((session) => session.send("THE USER'S WORDS")));
  await eventually(() => sessions.every(({ requests }) => requests.length > 0));
  const engines = perdure.engines();
  assert.equal(engines.length, 4);
  assert.doesNotMatch(JSON.stringify(engines), /dummy-|THE USER|THE SYSTEM|PERDURE_/);
  const gateway = engines
    .flatMap(({ env }) => env)
    .find((each) => each.startsWith("ANTHROPIC_BASE_URL"))
    .split("=")[1];
  assert.equal((await fetch(new URL("/wrong/v1/messages", gateway), { method: "POST" })).status, 401);
  held.open();
  for (const { turnId } of sent) assert.equal((await api.ended(turnId)).text, "Hi");
  await assert.rejects(fetch(`${gateway}/v1/messages`, { method: "POST" }));
  assert.deepEqual(
    new Set(front.received.map(({ headers }) => headers["x-api-key"] ?? headers.authorization)),
    new Set(["Bearer dummy-setup-token", `Bearer ${signInToken}`, "dummy-engine-key"]),
  );
  assert.equal(triesToLeave(), before);
  for (const { requests } of sessions)
    assert.deepEqual(requests[0].tools.toSorted(), sessions[0].requests[0].tools.toSorted());
});

test("hidden tools are searched for and run by name, and the journal has the real one", () =>
  forBoth(async (way) => {
    const session = await perdure.session(
      [
        call("tool_catalog_search", { names: ["list_scheduled_tasks"] }),
        call("tool_execute", { name: "list_scheduled_tasks", input: {} }),
        call("tool_execute", { name: "nonesuch", input: {} }),
        call("Bash", { command: "true" }),
        call("look", '{"key": '),
        "Listed.",
      ],
      way,
    );
    const turn = await session.ask("List them");
    assert.equal(turn.text, "Listed.");
    assert.deepEqual(
      session.requests[0].tools.filter((name) => /^(tool|list)_/.test(name)),
      ["tool_catalog_search", "tool_execute"],
    );
    assert.equal(new Set(session.requests.map(({ tools }) => tools.join())).size, 1);
    const results = (await session.messages()).flatMap(({ parts }) =>
      parts.filter(({ type }) => type === "tool_result"),
    );
    assert.deepEqual(
      results.map(({ name, status }) => `${name} ${status}`),
      ["tool_catalog_expand ok", "list_scheduled_tasks ok", "nonesuch error", "Bash error", "look error"],
    );
    const outputs = toolOutputs(session.requests.at(-1));
    assert.match(outputs[0], /"name":"list_scheduled_tasks".*"inputSchema"/);
    assert.deepEqual(
      outputs.slice(1),
      results.slice(1).map(({ output }) => output),
    );
  }));

test("specialists run on their own runtimes, with only their allowlists", async () => {
  const scripts = ["critic", "poet"].map((key) => mock.script([call("look", { key }), `The ${key} speaks`], key));
  const session = await perdure.session(() => "Thanks");
  await session.ask("@critic and @poet, have a look");
  await eventually(async () => (await session.messages()).filter(({ text }) => text.endsWith("speaks")).length === 2);
  assert.deepEqual(
    scripts.map(({ requests }) => requests[1].tools),
    [["look"], ["look"]],
  );
  assert.match(scripts[0].requests[0].system, /Claude/);
});

test("a session changes runtime from message to message, and keeps its conversation", async () => {
  const session = await perdure.session((_, number) => `Answer ${number}`, ways.claude);
  const threads = [];
  for (const runtime of [undefined, "codex", "native", undefined]) {
    await session.ask(`On ${runtime}`, { runtime, model: runtime && `anthropic/${session.requests[0].model}` });
    threads.push((await sql`select messages from engine_threads where session_id = ${session.id}`)[0].messages);
  }
  assert.deepEqual(threads, [2, 4, 4, 8]);
  const answers = session.requests[3].messages.filter(({ role }) => role === "assistant").map(({ text }) => text);
  assert.deepEqual(answers, ["Answer 0", "Answer 1", "Answer 2"]);
});

test("a thread that is lost, damaged or rewound is rebuilt from the transcript", () =>
  forBoth(async (way) => {
    const session = await perdure.session((_, number) => `Answer ${number}`, way);
    const answers = () =>
      session.requests.at(-1).messages.flatMap(({ role, text }) => (role === "assistant" ? text : []));
    await session.ask("One");
    await sql`delete from engine_threads where session_id = ${session.id}`;
    const second = await session.ask("Two");
    await sql`update engine_threads set content = '{"id":"x","path":"x","rollout":' where session_id = ${session.id}`;
    const third = await session.ask("Three");
    assert.deepEqual([answers(), await reasonsOf(third)], [["Answer 0", "Answer 1"], [null]]);
    await api.post(`/v1/sessions/${session.id}/rewind`, { turnId: second.id });
    await session.ask("Instead");
    assert.deepEqual(answers(), ["Answer 0"]);
    assert.doesNotMatch(userTexts(session.requests.at(-1)).join(), /Three/);
  }));

test("a 2 MB prompt, an image and a long result arrive whole, and a path reads no file", () =>
  forBoth(async (way) => {
    const path = join(perdure.folder, `${way.runtime}.txt`);
    writeFileSync(path, "THE HOST'S FILE");
    const [text, result] = [`/compact @${path} ${"word ".repeat(420_000)}end`, `@${path} ${"字".repeat(29_000)}`];
    mock.onTool(path, () => result);
    const session = await perdure.session([call("look", { key: path }), "Read."], way);
    const image = { type: "file", mediaType: "image/png", data: png };
    assert.equal((await session.ask([{ type: "text", text }, image])).text, "Read.");
    const last = session.requests.at(-1);
    assert.ok(userTexts(last)[0].includes(text) && toolOutputs(last)[0] === result);
    assert.deepEqual(
      last.files.map(({ mediaType }) => mediaType),
      ["image/png"],
    );
    assert.ok(!JSON.stringify(last.body).includes("THE HOST'S FILE"));
  }));

test("Unicode's line separators are text", () =>
  forBoth(async (way) => {
    const text = "One\u2028two\u2029three\r\nfour";
    const session = await perdure.session([[text, call("look", { key: text })], text], way);
    const turn = await session.ask(text);
    assert.deepEqual([turn.text, await reasonsOf(turn)], [text + text, [null, null]]);
    assert.equal((await sql`select from engine_threads where session_id = ${session.id}`).length, 1);
  }));

test("a tool may have a name that Codex reserves, and a tuple in its schema", () =>
  Promise.all(
    [...both, ways["codex by sign-in"]].map(async (way) => {
      const session = await perdure.session([call("Mcp__map__pin", { at: [1] }), "Pinned."], way);
      const input = { type: "object", properties: { at: { type: "array", items: [{ type: "number" }] } } };
      const { turnId } = await session.send("Pin", { tools: [{ name: "mcp__map__pin", description: "Pins.", input }] });
      const asked = (await session.until(({ type }) => ["approval.requested", "turn.ended"].includes(type))).at(-1);
      assert.equal(asked.name, "mcp__map__pin");
      await api.post(`/v1/approvals/${asked.approvalId}`, { answer: "There" });
      assert.equal((await api.ended(turnId)).text, "Pinned.");
      assert.ok(session.requests[0].tools.includes("Mcp__map__pin"));
      assert.deepEqual(toolOutputs(session.requests[1]), ["There"]);
    }),
  ));

test("an answer with nothing in it is tried again", async () => {
  const session = await perdure.session([" ", "Here."], ways.claude);
  assert.equal((await session.ask("Hello")).text.trim(), "Here.");
  assert.doesNotMatch(perdure.logs(), /did nothing for/);
});

test("a PDF is read, and an answer is held to its schema", () =>
  forBoth(async (way) => {
    const session = await perdure.session(["Forty-two", '{"total":42}'], way);
    const outputSchema = { type: "object", properties: { total: { type: "integer" } }, required: ["total"] };
    const turn = await session.ask([{ type: "file", mediaType: "application/pdf", data: pdf }], { outputSchema });
    assert.deepEqual([turn.output, await reasonsOf(turn)], [{ total: 42 }, ["invalid_output", null]]);
    const [first] = session.requests;
    if (way.runtime === "codex") assert.match(userTexts(first).join(), /Total due 42/);
    else assert.equal(first.files[0].data, pdf);
  }));

test("a subagent runs on its session's runtime", () =>
  forBoth(async (way) => {
    const session = await perdure.session(() => "Done", way);
    await api.post("/v1/batches", { sessionId: session.id, tasks: [{ key: "one", prompt: "THE TASK" }] });
    const request = await eventually(() =>
      session.requests.find((each) => userTexts(each).join().includes("THE TASK")),
    );
    assert.ok(request.tools.includes("tool_execute"));
    await session.until("turn.ended");
  }));

test("a crash in mid-answer is classified, and the next attempt carries on", async () => {
  for (const way of both) {
    await noEngines();
    const session = await perdure.session([["First half. ", never], "Second half."], way);
    const { turnId } = await session.send("Go");
    await session.until("text.delta");
    process.kill(perdure.engines()[0].pid, "SIGKILL");
    const turn = await api.ended(turnId);
    assert.deepEqual([turn.text, await reasonsOf(turn)], ["First half. Second half.", ["engine_failed", null]]);
  }
});

test("a subscription serves its owner's background calls, and no other user and no room", async () => {
  const { name, requests } = mock.script(() => "ready");
  const model = `max/${name}`;
  const { findings } = await api.get(`/v1/admin/doctor?live=true&model=${model}`);
  assert.equal(findings.find(({ subject }) => subject.startsWith("live call")).status, "ok");
  const guest = api.with({ "x-perdure-user": "guest" });
  const room = await api.post("/v1/rooms", { model, members: ["guest"], specialists: [] });
  for (const session of [guest.session((await guest.post("/v1/sessions", { model })).id), api.session(room.id)]) {
    assert.equal((await session.ask("@main Hello")).error.reason, "runtime_unavailable");
  }
  assert.equal(requests.length, 1);
  assert.ok(requests[0].system.length < 500, "An empty prompt must not bring in the engine's own.");
});

test("the processes are bounded, and a wait for approval frees its own", async () => {
  await configure({ runtimes: { maxProcesses: 2 } });
  await noEngines();
  let [asking, most] = [0, 0];
  const held = gate();
  const reply = async () => {
    most = Math.max(most, ++asking);
    await held.pass();
    asking--;
    return call("refund", { key: "bounded" });
  };
  const sessions = await Promise.all([...both, ...both].map((way) => perdure.session(reply, way)));
  const sent = await Promise.all(sessions.map((session) => session.send("Refund")));
  await eventually(
    async () =>
      asking === 2 &&
      (await sql`select from steps where turn_id in ${sql(sent.map(({ turnId }) => turnId))}`).length === 4,
  );
  assert.equal(perdure.engines().length, 2);
  await configure({ runtimes: { maxProcesses: 2, keepAlive: "100ms" } });
  held.open();
  for (const session of sessions) await session.until("approval.requested");
  await noEngines();
  assert.equal(most, 2);
});

/** Engines that are scripts of ours. */
const folder = join(perdure.folder, "scripted");
const target = `${process.platform}-${process.arch}`;
function put(path, content) {
  const file = join(folder, "node_modules", path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  chmodSync(file, 0o755);
}
for (const name of ["@openai/codex", `@openai/codex-${target}`]) put(`${name}/package.json`, "{}");

test("Codex renews an expired sign-in once, and the file keeps the new tokens", async (t) => {
  const renewals = [];
  const issuer = createServer(async (request, response) => {
    renewals.push((await json(request)).refresh_token);
    response.setHeader("content-type", "application/json");
    await setTimeout(300);
    response.end(JSON.stringify({ id_token: signInToken, access_token: signInToken, refresh_token: "dummy-next" }));
  });
  const issuing = await listen(issuer);
  t.after(issuing.close);
  const [codex] = globSync(join(enginesFolder, `node_modules/@openai/codex-${target}/vendor/*/bin/codex`));
  const variable = `CODEX_REFRESH_TOKEN_URL_OVERRIDE=${issuing.url}`;
  put(`@openai/codex-${target}/vendor/any/bin/codex`, `#!/bin/sh\n${variable} exec "${codex}" "$@"\n`);
  await configure({ runtimes: { folder } });
  const stored = () => JSON.parse(readFileSync(perdure.authFile, "utf8"));
  const expired = signInToken.replace(/\..*\./, `.${Buffer.from('{"exp":1}').toString("base64url")}.`);
  writeFileSync(
    perdure.authFile,
    JSON.stringify({ ...stored(), tokens: { ...stored().tokens, access_token: expired } }),
  );

  front.received.length = 0;
  const sessions = await Promise.all([1, 2, 3].map(() => perdure.session(["Hi"], ways["codex by sign-in"])));
  for (const turn of await Promise.all(sessions.map((session) => session.ask("Hello")))) assert.equal(turn.text, "Hi");
  assert.ok(front.received.every(({ headers }) => headers.authorization === `Bearer ${signInToken}`));
  assert.deepEqual([renewals, stored().tokens.refresh_token], [["dummy"], "dummy-next"]);
});

test("an engine that hangs, writes garbage or will not start is a classified failure", async () => {
  const claude = join(enginesFolder, "node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs");
  put("@anthropic-ai/claude-agent-sdk/package.json", '{ "main": "sdk.mjs" }');
  put("@anthropic-ai/claude-agent-sdk/sdk.mjs", readFileSync(claude));
  await configure({ runtimes: { folder }, limits: { modelIdleTimeout: "1500ms", modelAttempts: 1 } });
  for (const [script, message] of [
    ["exec sleep 600", /did nothing/],
    ["echo garbage; exec sleep 600", /not its protocol: garbage/],
    ["echo out of memory >&2; exit 3", /code 3/],
  ]) {
    for (const path of [
      `@anthropic-ai/claude-agent-sdk-${target}/claude`,
      `@openai/codex-${target}/vendor/any/bin/codex`,
    ]) {
      put(path, `#!/bin/sh\n${script}\n`);
    }
    await forBoth(async (way) => {
      const turn = await (await perdure.session([], way)).ask("Hello");
      assert.deepEqual([turn.error.reason, await reasonsOf(turn)], ["engine_failed", ["engine_failed"]]);
      const [{ error }] = await sql`select error from model_requests where turn_id = ${turn.id}`;
      assert.match(error, message);
    });
  }
  await eventually(() => globSync(join(perdure.home, "engines/*")).length === 0, "their homes to go");
});

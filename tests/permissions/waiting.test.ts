import assert from "node:assert/strict";
import { after, test } from "node:test";
import { approvalToken } from "../../activities/permissions/approval-token.ts";
import { ofType } from "../support/client.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { startTurn, toolNames } from "./support.ts";

const perdure = await startPerdure({
  config: {
    agents: {
      plain: { profile: "assistant", instructions: "Be brief." },
      coder: { profile: "coding", instructions: "Use tabs." },
    },
    profiles: { assistant: { maxSteps: 4 } },
    permissions: {
      rules: [
        { tool: "guarded", decision: "ask" },
        { tool: "banned", decision: "deny" },
      ],
    },
  },
});
after(perdure.close);
const { api, mock } = perdure;

const start = (steps, fields) => startTurn(perdure, steps, fields);
const ask = (fields) => call("ask_user", { question: "Which?", ...fields });
const systemOf = ({ body }) => body.messages.find(({ role }) => role === "system")?.content ?? "";

test("a question waits for free text, a choice or several, even with full access", async () => {
  const choices = ["red", "blue"];
  const steps = [
    ask(),
    ask({ choices, freeText: false }),
    [ask({ choices, multiple: true }), ask(), ask({ question: "" })],
  ];
  const turn = await start(steps, { permissionMode: "trust", reviewer: "full_access" });
  await turn.pending();
  assert.equal((await api.get(`/v1/turns/${turn.turnId}`)).waitingFor, "answer");
  for (const body of [{ decision: "allow" }, { answer: " " }, { answer: ["a"] }, { answer: "a", input: {} }]) {
    assert.equal((await turn.answer(body)).status, 400);
  }
  await turn.answer({ answer: "Any" });
  assert.match((await turn.answer({ answer: "green" })).body.error.message, /^answer: .*red.*blue/);
  for (const body of [{ answer: "red" }, { answer: choices }, { decision: "deny" }]) await turn.answer(body);
  const outputs = await turn.outputs();
  assert.deepEqual(outputs.slice(0, 4), ["Any", "red", '["red","blue"]', "The user declined to answer."]);
  assert.match(outputs[4], /not valid/);
});

test("a step can wait for an approval and an answer at once, and a steer withdraws both", async () => {
  const both = [call("refund", { key: "mixed" }), ask()];
  const turn = await start([both, both]);
  await turn.answer({ decision: "allow" });
  assert.equal((await api.get(`/v1/turns/${turn.turnId}`)).waitingFor, "answer");
  await turn.answer({ answer: "This" });
  await turn.pending();
  await turn.session.send("Stop", { mode: "steer" });
  assert.deepEqual(
    (await turn.outputs()).map((output) => output.slice(0, 17)),
    ["did mixed", "This", "The user moved on", "The user moved on"],
  );
});

test("the caller runs its own tools, which last for that message's turn", async () => {
  const tools = [
    { name: "locate", input: { type: "object", properties: { city: { type: "string" } } } },
    { name: "save" },
  ];
  const turn = await start([[call("locate", { city: "Oslo" }), call("save", { key: "hidden" })], call("locate")], {
    tools,
  });
  assert.partialDeepStrictEqual(await turn.pending(), { kind: "client_tool", name: "locate", input: { city: "Oslo" } });
  await turn.answer({ answer: { north: 59.9, east: 10.7 } });
  await turn.answer({ answer: "Disk full", isError: true });
  await turn.answer({ answer: "x".repeat(100_000) });
  const outputs = await turn.outputs();
  assert.deepEqual(outputs.slice(0, 2), ['{"north":59.9,"east":10.7}', "Disk full"]);
  assert.match(outputs[2], /characters left out/);
  assert.deepEqual(mock.toolRuns("hidden"), []);
  await turn.session.ask("Again");
  assert.deepEqual(
    [0, 3].map((index) => toolNames(turn.session.requests[index]).includes("locate")),
    [true, false],
  );

  for (const bad of [[{ name: "a b" }], [{ name: "a" }, { name: "a" }], [{ name: "a", input: { type: "string" } }]]) {
    const { body } = await api.request("POST", "/v1/chat", { content: "Hi", tools: bad });
    assert.match(body.error.message, /^tools/);
  }
});

test("rules hold for client tools, and one that sends no result has an unknown outcome", async () => {
  const turn = await start([call("banned"), call("guarded")], { tools: [{ name: "banned" }, { name: "guarded" }] });
  assert.equal((await turn.answer({ decision: "allow" })).body.kind, "tool");
  assert.equal((await turn.pending()).kind, "client_tool");
  await api.post(`/v1/turns/${turn.turnId}/cancel`);
  const { toolCalls } = await api.get(`/v1/sessions/${turn.session.id}/export`);
  assert.deepEqual(
    toolCalls.map(({ status }) => status),
    ["denied", "unknown"],
  );
});

test("plan mode offers and runs only reading tools until the user approves a plan", async () => {
  const [save, plan] = [call("save", { key: "planned" }), call("exit_plan_mode", { plan: "Save it" })];
  const turn = await start([[save, plan], plan, save], {
    planMode: true,
    permissionMode: "trust",
    reviewer: "full_access",
  });
  await turn.answer({ decision: "deny", reason: "Add tests" });
  await turn.answer({ decision: "allow", input: { plan: "Test, then save" } });
  const outputs = await turn.outputs();
  [/In plan mode/, /still in plan mode.*Add tests/, /approved.*Test, then save/s, /did planned/].forEach(
    (pattern, index) => assert.match(outputs[index], pattern),
  );
  assert.deepEqual(
    turn.session.requests
      .slice(1, 3)
      .map((request) => [
        ...["look", "save", "exit_plan_mode"].map((name) => toolNames(request).includes(name)),
        systemOf(request).includes("plan mode"),
      ]),
    [
      [true, false, true, true],
      [true, true, false, false],
    ],
  );
  assert.equal((await api.get(`/v1/sessions/${turn.session.id}`)).planMode, false);
});

test("the coding profile has its own prompt, tools and step budget, unless the agent names another", async () => {
  const steps = ["1", "2", "3", "4", "5"].map((key) => call("look", { key }));
  const outcome = async (fields) => {
    const { session, turnId } = await start(steps, fields);
    const { status } = await api.ended(turnId);
    return [
      status,
      systemOf(session.requests[0]).replace(/^You are working on code.*?(\n\n(?!-)|$)/s, "CODING "),
      toolNames(session.requests[0]).includes("cli_find"),
    ];
  };
  assert.deepEqual(await outcome({ profile: "coding" }), ["completed", "CODING ", true]);
  assert.deepEqual(await outcome({ agent: "coder" }), ["completed", "CODING Use tabs.", true]);
  assert.deepEqual(await outcome({ agent: "plain", profile: "coding" }), ["failed", "Be brief.", false]);
});

test("an approval, a question, a plan and a link that nobody answers expire, and the turn goes on", async () => {
  await using hasty = await startPerdure({ config: { limits: { approvalTimeout: "200ms" } } });
  const turn = await startTurn(hasty, [[ask(), call("exit_plan_mode", { plan: "Wait" })]], { planMode: true });
  assert.deepEqual(await turn.outputs(), ["Nobody answered in time.", "Nobody answered in time."]);
  assert.deepEqual((await turn.audit()).slice(2), ["expired by check", "expired by check"]);
  assert.equal((await hasty.api.get(`/v1/sessions/${turn.session.id}`)).planMode, true);
  const token = await approvalToken(hasty.sql, (await turn.approvals())[0].id);
  assert.equal((await hasty.api.request("POST", `/v1/approval-links/${token}`, { answer: "Late" })).status, 409);

  const late = await startTurn(hasty, [call("refund", { key: "late" })]);
  const events = await late.session.untilEnded(late.turnId);
  assert.deepEqual(
    ofType(events, "approval.resolved").map(({ status }) => status),
    ["expired"],
  );
  assert.match((await late.outputs())[0], /Nobody approved/);
});

function run(replies, args, env) {
  const { name, requests } = mock.script(replies);
  return Object.assign(perdure.cli(["run", "--model", `chat/${name}`, ...args, "Go"], env), { requests });
}

test("perdure run puts plans, approvals and questions to a terminal", async () => {
  const refund = (key) => call("refund", { key });
  const choice = ask({ choices: ["red", "blue"], freeText: false });
  const steps = [
    call("exit_plan_mode", { plan: "Refund" }),
    [refund("a"), choice],
    refund("b"),
    refund("c"),
    ask(),
    "Done",
  ];
  const running = run(steps, ["--plan", "--profile", "coding"], {
    NODE_OPTIONS: "--import=data:text/javascript,process.stdin.isTTY=true",
  });
  const prompted = (count) => eventually(() => running.stderr.match(/why not\] |decline\): /g)?.length === count);
  for (const [index, reply] of ["y", "Not that one", "9", "2", "always"].entries()) {
    await prompted(index + 1);
    running.child.stdin.write(`${reply}\n`);
  }
  await prompted(6);
  const { id } = (await api.get("/v1/approvals?status=pending&kind=question")).items[0];
  await api.post(`/v1/approvals/${id}`, { answer: "Elsewhere" });
  assert.equal(await running.exited, 0);
  const outputs = running.requests.at(-1).messages.flatMap(({ results }) => results.map(({ output }) => output));
  assert.match(outputs[1], /Reason: Not that one/);
  assert.deepEqual(outputs.slice(2), ["blue", "did b", "did c", "Elsewhere"]);
});

test("without a terminal, piped text is no consent, and perdure approvals answers", async () => {
  const running = run([call("refund", { key: "piped" }), "Done"], []);
  running.child.stdin.end("y\n");
  const [, id] = await eventually(() => /perdure approvals allow (\S+)\n/.exec(running.stderr));
  const listed = perdure.cli(["approvals", "list", "--all-users"]);
  await listed.exited;
  assert.equal(listed.stdout, `${id}\tdefault\ttool\trefund\t{"key":"piped"}\n`);
  assert.equal(await perdure.cli(["approvals", "allow", id]).exited, 0);
  assert.deepEqual([await running.exited, mock.toolRuns("piped").length], [0, 1]);
});

test("the coding profile has the assistant's tools in view, and those for installing programs", async () => {
  const inView = async (profile) => {
    const turn = await start([], { profile });
    await api.ended(turn.turnId);
    return new Set(toolNames(turn.session.requests[0]));
  };
  const [assistant, coding] = [await inView("assistant"), await inView("coding")];
  assert.deepEqual(coding.symmetricDifference(assistant), new Set(["cli_find", "cli_install"]));
  assert.ok(coding.isSupersetOf(assistant));
});

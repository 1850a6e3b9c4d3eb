import assert from "node:assert/strict";
import { test } from "node:test";
import { runningProcess } from "../../infra/embedded/process-record.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { startTurn } from "./support.ts";

test("approvals, questions, plans, client tools and links survive kill -9 of everything, and each tool runs once", async () => {
  await using perdure = await startPerdure({ embedded: true });
  async function killEverything() {
    const services = ["postgres", "temporal"].map((name) => runningProcess(perdure.home, name));
    const exited = perdure.main.kill();
    for (const pid of services) process.kill(pid, "SIGKILL");
    await exited;
    await perdure.restart();
  }
  const save = (key) => call("save", { key });
  const cases = [
    ["approval", [call("refund", { key: "approval" })], {}, { decision: "allow" }],
    ["question", [call("ask_user", { question: "Now?" }), save("question")], {}, { answer: "Yes" }],
    ["plan", [call("exit_plan_mode", { plan: "Save" }), save("plan")], { planMode: true }, { decision: "allow" }],
    ["client", [call("locate"), save("client")], { tools: [{ name: "locate" }] }, { answer: "Oslo" }],
  ];
  const turns = await Promise.all(cases.map(([, steps, fields]) => startTurn(perdure, steps, fields)));
  const before = await Promise.all(turns.map((turn) => turn.pending()));
  const { url } = await perdure.api.post(`/v1/approvals/${before[0].id}/link`);

  await killEverything();
  assert.deepEqual(await Promise.all(turns.map((turn) => turn.pending())), before);
  assert.equal((await fetch(url, { method: "POST", body: JSON.stringify(cases[0][3]) })).status, 200);
  for (const index of [1, 2, 3]) await turns[index].answer(cases[index][3]);

  assert.deepEqual(await Promise.all(turns.map((turn) => turn.outputs())), [
    ["did approval"],
    ["Yes", "did question"],
    ["The user approved the plan. Carry it out.", "did plan"],
    ["Oslo", "did client"],
  ]);
  for (const [key] of cases) assert.equal(perdure.mock.toolRuns(key).length, 1, key);
});

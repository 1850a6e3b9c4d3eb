import assert from "node:assert/strict";
import { test } from "node:test";
import { refuses } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

const turns = 200;

/** A request without what must differ between runs: the model's name and the time. */
const comparable = ({ body }) => JSON.stringify({ ...body, model: "" }).replaceAll(/\[Now: [^\]]+\]/g, "[Now]");

test("with 30% of the first model's tool requests failing, apply halves the failures and shadow changes nothing", async (t) => {
  await using perdure = await startPerdure();
  const { api, mock } = perdure;

  /** Each mode gets models of its own, so that no record carries over. */
  async function run(mode) {
    const [first, second] = [`${mode}-first`, `${mode}-second`];
    const fails = ({ body }, number) => body.tools?.length > 0 && [2, 5, 9].includes(number % 10);
    const asked = mock.script((request, number) => (fails(request, number) ? refuses(500) : "1"), first).requests;
    mock.script(() => "2", second);
    perdure.writeConfig({
      routing: { priority: [`chat/${first}`, `chat/${second}`], adaptive: mode },
      agents: { [mode]: {} },
    });
    const open = () => api.request("POST", "/v1/sessions", { agent: mode });
    await eventually(async () => (await open()).status === 201, "the new config");
    let answers = "";
    for (let count = 0; count < turns; count++) answers += (await api.session((await open()).body.id).ask("Hi")).text;
    assert.equal(answers.length, turns);
    return { answers, failures: asked.filter(fails).length, bodies: asked.map(comparable) };
  }

  const [off, shadow, apply] = [await run("off"), await run("shadow"), await run("apply")];
  t.diagnostic(`Failed attempts: off ${off.failures}, shadow ${shadow.failures}, apply ${apply.failures}`);
  assert.deepEqual(shadow, off);
  assert.equal(off.failures, 60);
  assert.ok(apply.failures <= off.failures / 2);

  const { items } = await api.get("/v1/admin/routing/report");
  const total = (mode, field) => items.reduce((sum, item) => sum + (item.mode === mode ? item[field] : 0), 0);
  assert.deepEqual(
    [total("shadow", "turns"), total("shadow", "failures"), total("apply", "failures")],
    [turns, 60, apply.failures],
  );
  const ignored = items.find(({ advised }) => advised === "chat/shadow-second");
  assert.deepEqual([ignored.ran, ignored.turns > turns / 2], ["chat/shadow-first", true]);
});

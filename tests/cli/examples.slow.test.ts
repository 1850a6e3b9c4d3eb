// Each example runs from a copy of its folder, by the commands in its README. Only the model is a mock.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { startBrowser } from "../support/browser.ts";
import { adminKey } from "../support/client.ts";
import { bareEnvironment, freePort, scratchFolder } from "../support/environment.ts";
import { call, startMock, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { spawnPerdure } from "../support/process.ts";
import { eventually } from "../support/wait.ts";
import { presets } from "../../schema/config/presets.ts";

const root = join(import.meta.dirname, "../..");

async function startExample(t, name, replies) {
  const cwd = scratchFolder();
  cpSync(join(root, "docs/examples", name), cwd, { recursive: true });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/perdure"));
  const mock = await startMock();
  t.after(mock.close);
  const { requests } = mock.script(replies, presets.openai.model);
  const SHOP_PORT = String(await freePort());
  const provider = { OPENAI_API_KEY: "dummy-key", OPENAI_BASE_URL: `${mock.url}/v1` };
  const perdure = await startPerdure({
    env: { ...provider, SHOP_PORT, PERDURE_CONFIG: join(cwd, "perdure.config.ts") },
  });
  t.after(perdure.close);

  const PATH = [join(root, "cli"), dirname(process.execPath), process.env.PATH].join(":");
  const env = { ...bareEnvironment(), PATH, SHOP_PORT, PERDURE_URL: perdure.api.url, PERDURE_API_KEY: adminKey };
  const blocks = [...readFileSync(join(cwd, "README.md"), "utf8").matchAll(/```sh\n(.*?)```/gs)];
  const begin = (more = {}) =>
    spawnPerdure([blocks.shift()[1]], { cwd, env: { ...env, ...more }, detached: true }, ["sh", "-ec"]);
  /** Runs the README's next block of commands. */
  async function next(more) {
    const run = begin(more);
    assert.equal(await run.exited, 0, run.stdout + run.stderr);
    return run.stdout;
  }
  return { perdure, cwd, requests, blocks, begin, next, SHOP_PORT };
}

test("support: a visitor's refund waits for staff and survives a reload, and the answer streams", async (t) => {
  const refund = call("refund", { orderId: "1001", reason: "It leaks" });
  const shown = Promise.withResolvers();
  const answer = ["Your $39", () => shown.promise, " is on its way."];
  const example = await startExample(t, "support", [call("list_orders"), refund, answer]);
  const shop = example.begin();
  t.after(() => process.kill(-Number(shop.child.pid)));
  await eventually(() => shop.stdout.includes("The shop is at") || shop.child.exitCode !== null);
  assert.equal(shop.child.exitCode, null, shop.stderr);
  const browser = await startBrowser(example.perdure);
  t.after(browser.close);
  await using page = await browser.open(`http://127.0.0.1:${example.SHOP_PORT}`, { as: null });
  await page.getByLabel("Message").fill("My kettle leaks. Please refund it.");
  await page.getByRole("button").click();
  await page.getByText("Our staff are checking this.").waitFor();
  await page.reload();
  await page.getByText("Our staff are checking this.").waitFor();

  const [ID, user, , tool] = (await example.next()).split("\t");
  assert.deepEqual([user, tool], ["ada", "refund"]);
  await example.next({ ID });
  await page.getByText("Agent: Your $39").waitFor();
  shown.resolve();
  await page.getByText("Agent: Your $39 is on its way.").waitFor();
  const [orders, refunded] = toolOutputs(example.requests[2]).map((output) => JSON.parse(output));
  assert.deepEqual([orders.map(({ id }) => id), refunded.refundedUsd], [["1001"], 39]);
  assert.deepEqual(await page.getByRole("log").locator("p").allInnerTexts(), [
    "You: My kettle leaks. Please refund it.",
    "Agent: Your $39 is on its way.",
  ]);
  await page.check();
  assert.deepEqual(example.blocks, []);
});

test("research: the automation fans out, and its digest reaches the inbox", async (t) => {
  const tasks = ["node", "postgres", "temporal"].map((key) => ({ key, agent: "researcher", prompt: `Read ${key}` }));
  const { perdure, next, blocks } = await startExample(t, "research", (request) => {
    const last = userTexts(request).at(-1);
    if (/Read \w+$/.test(last)) return `News of ${last.split(" ").at(-1)}.`;
    if (last.includes("News of"))
      return last
        .match(/News of \w+\./g)
        .toSorted()
        .join("\n");
    return toolOutputs(request).length > 0 ? "Started." : call("spawn_subagents", { tasks });
  });
  const has = (path) => eventually(async () => (await perdure.api.get(path)).items.length);
  await next();
  await has("/v1/batches");
  assert.match(await next(), /\tcompleted\t3 completed\n/);
  await has("/v1/notifications");
  assert.equal(await next(), "News of node.\nNews of postgres.\nNews of temporal.\n");
  assert.deepEqual([(await perdure.api.get("/v1/notifications?unread=true")).items, blocks], [[], []]);
});

test("coding: the piped failure is fixed with no approval, and the rewind takes the fix back", async (t) => {
  const { cwd, requests, next, blocks } = await startExample(t, "coding", [
    call("read", { path: "add.sh" }),
    call("edit", { path: "add.sh", oldText: "$1 - $2", newText: "$1 + $2" }),
    call("bash", { command: "sh test.sh" }),
    "Fixed.",
  ]);
  assert.equal(await next(), "Fixed.\nPASS\n");
  assert.match(userTexts(requests[0]).at(-1), /Fix this failure\n\nFAIL: 2 \+ 3 is not 5/);
  assert.match(toolOutputs(requests[3]).at(-1), /PASS/);
  assert.match(await next(), /^Restored "add.sh"/);
  assert.match(readFileSync(join(cwd, "project/add.sh"), "utf8"), /\$1 - \$2/);
  assert.deepEqual(blocks, []);
});

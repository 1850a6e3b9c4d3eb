// Records this version's database and workflow histories in releases/. Run it once, when the version is released.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { historyToJSON } from "@temporalio/common/lib/proto-utils";
import manifest from "../../package.json" with { type: "json" };
import { startTelegram } from "../channels/mocks/telegram.ts";
import { startJob } from "../media/support.ts";
import { startVendors } from "../media/vendors.ts";
import { startReceiver } from "../delivery/receiver.ts";
import { call, refuses } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { config, postgresTool, releases } from "./release.ts";

const folder = join(releases, manifest.version);
const receiver = await startReceiver();
const [vendors, telegram] = [await startVendors(), await startTelegram("webhook")];
const perdure = await startPerdure({
  embedded: true,
  config: {
    ...config,
    ...vendors.config,
    channels: { telegram: { ...telegram.config, allow: ["1"] } },
    web: { privateHosts: [receiver.host] },
    learning: { pause: "100ms", curator: false },
  },
});
const { api, mock, temporal } = perdure;

async function ask(model, replies, content, until) {
  mock.script(replies, model);
  const session = api.session((await api.post("/v1/sessions", { model: `chat/${model}` })).id);
  const { turnId } = await session.send(content);
  await session.until(until);
  return { sessionId: session.id, turnId };
}

async function finishOneOfEachWorkflow() {
  mock.script(() => "Done.", "plain");
  const webhook = await api.post("/v1/webhooks", { url: receiver.endpoint().url, events: ["turn.ended"] });
  await api.post("/v1/memories", { items: [{ text: "The boathouse key hangs behind the door." }] });
  const summary = JSON.stringify({ summary: "Rowing.", facts: [{ text: "The user rows.", quote: "I row" }] });
  const replies = [refuses(503), call("look", { key: "a" }), call("save", { key: "b" }), "Nice.", summary];
  const finished = await ask("finished", replies, "I row", "turn.ended");
  await eventually(async () => (await api.get(`/v1/sessions/${finished.sessionId}/summary`)).upToDate);
  await api.request("DELETE", `/v1/webhooks/${webhook.id}`);
  await ask("mention", () => "Done.", "@poet Write", "batch.ended");
  const at = new Date(Date.now() + 2000).toISOString();
  const { id } = await api.post("/v1/automations", { prompt: "Report", schedule: { at } });
  await eventually(async () => (await api.get(`/v1/automations/${id}/runs?status=completed`)).items[0]);
  await (await startJob(api, ["A boat"])).ended();
  telegram.attach(`${api.url}/v1/channels/telegram/inbound`);
  await telegram.say({ from: "1", text: "Hello" });
  await eventually(() => telegram.shown("1")[0]);
  return finished;
}

async function park() {
  const refunding = (key) => [call("save", { key: "done" }), call("refund", { key })];
  const approval = await ask("approval", refunding("approval"), "Refund", "turn.waiting");
  const quota = await ask(
    "quota",
    [call("save", { key: "done" }), refuses(429, "Daily limit reached. Try again in 2 days.")],
    "Save",
    "turn.waiting",
  );
  mock.script(refunding("dependency"), "dependency");
  const { id: sessionId } = await api.post("/v1/sessions", {});
  const tasks = [
    { key: "first", prompt: "Refund", model: "chat/dependency" },
    { key: "second", prompt: "Report", dependsOn: ["first"] },
  ];
  const { id: batchId } = await api.post("/v1/batches", { sessionId, tasks });
  await api.session(sessionId).until("approval.requested");
  await eventually(async () => (await temporal.workflow.count("PerdureWaitingFor IS NOT NULL")).count === 3);
  return { approval, quota, batchId };
}

function write(name, text) {
  writeFileSync(join(folder, name), name.endsWith(".gz") ? gzipSync(text) : text);
}

try {
  const finished = await finishOneOfEachWorkflow();
  const parked = await park();
  const messages = (await api.session(finished.sessionId).messages()).map(({ createdAt: _, ...rest }) => rest);
  const histories = await Array.fromAsync(temporal.workflow.list().intoHistories());
  await perdure.main.kill("SIGKILL");

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  write(
    "contents.json",
    `${JSON.stringify({ recordedAt: new Date(), finished: { ...finished, messages }, ...parked }, null, 2)}\n`,
  );
  write("database.sql.gz", postgresTool("pg_dump", ["--no-owner", perdure.services.databaseUrl]));

  const listed = histories.map(({ workflowId, history }) => ({
    workflowId,
    history: JSON.parse(historyToJSON(history)),
  }));
  // A worker's identity and its sticky queue name the machine that it ran on.
  write(
    "histories.json.gz",
    JSON.stringify(listed, (key, value) => (/identity|stackTrace/i.test(key) ? undefined : value)).replaceAll(
      `@${hostname()}`,
      "@host",
    ),
  );
} finally {
  await perdure.close();
}
process.exit();

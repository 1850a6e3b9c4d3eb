import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, describe, test } from "node:test";
import { diag } from "@opentelemetry/api";
import { RandomIdGenerator } from "@opentelemetry/sdk-trace";
import * as fc from "fast-check";
import { parse } from "yaml";
import { log } from "../../infra/log.ts";
import { deleteAged } from "../../infra/retention.ts";
import { connectPostgres } from "../../infra/postgres/connect.ts";
import { createDb } from "../../infra/postgres/db.ts";
import { exposition } from "../../infra/telemetry/exposition.ts";
import { createProvider } from "../../infra/telemetry/provider.ts";
import { startTracing } from "../../infra/telemetry/tracing.ts";
import { embeddedServer } from "../../temporal.config.ts";
import { call, refuses } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";
import { startCollector } from "./collector.ts";

const collector = await startCollector();
const perdure = await startPerdure({
  env: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, PERDURE_METRICS_KEY: "dummy-metrics-key" },
});
after(() => (collector.close(), perdure.close()));
const { api, mock } = perdure;
const deployFile = (name) => readFileSync(new URL(`../../infra/deploy/${name}`, import.meta.url), "utf8");

function newTrace() {
  const traceId = randomBytes(16).toString("hex");
  const spans = () => collector.spans.filter((span) => span.traceId === traceId);
  function pathOf({ name, parentId }) {
    if (parentId === "00f067aa0ba902b7") return name;
    return `${pathOf(spans().find(({ id }) => id === parentId))} > ${name}`;
  }
  const as = api.with({ traceparent: `00-${traceId}-00f067aa0ba902b7-01` });
  /** The attributes of the spans whose line of ancestors matches, once there are that many. */
  const found = (pattern, count = 1) =>
    eventually(() => {
      const matching = spans().filter((span) => pattern.test(pathOf(span)));
      return matching.length >= count && matching.map(({ attributes }) => attributes);
    }, String(pattern));
  return { as, found };
}

const scrape = async (key) => {
  const response = await api.send("GET", "/metrics", undefined, key === undefined ? {} : { authorization: key });
  return { status: response.status, text: await response.text() };
};
const metrics = async () =>
  Object.fromEntries([...(await scrape()).text.matchAll(/^perdure_(\S+) (\S+)$/gm)].map(([, k, v]) => [k, Number(v)]));

describe("telemetry", { concurrency: true }, () => {
  test("one trace runs from the request to each model and tool call, across an approval, with no content", async () => {
    const { as, found } = newTrace();
    const script = [refuses(500, "hush-error"), call("refund", { key: "hush-input" }), "hush-answer"];
    const session = await perdure.session(script);
    const { turnId } = await as.session(session.id).send("hush-question");
    const { approvalId } = (await session.until("approval.requested")).at(-1);
    await api.post(`/v1/approvals/${approvalId}`, { decision: "allow" });
    await api.ended(turnId);

    const turn = "^POST /v1/sessions/:id/messages > invoke_agent main";
    const [agent] = await found(new RegExp(`${turn}$`));
    assert.deepEqual([agent["gen_ai.conversation.id"], agent["perdure.turn.status"]], [session.id, "completed"]);
    const chats = await found(new RegExp(`${turn} > activity callModel > chat m\\d+$`), 3);
    assert.deepEqual(
      chats.map((chat) => chat["error.type"] ?? chat["gen_ai.response.finish_reasons"]),
      ["server_error", ["tool_call"], ["stop"]],
    );
    assert.ok(chats[2]["gen_ai.usage.input_tokens"] > 0);
    const [tool] = await found(new RegExp(`${turn} > activity runTool > execute_tool refund$`));
    assert.equal(tool["gen_ai.tool.call.id"], mock.toolRuns("hush-input")[0].idempotencyKey);
    assert.ok(!Buffer.concat(collector.bodies).includes("hush"));
  });

  test("a queued turn, a task and a callback stay in the trace of the request that asked for them", async () => {
    const [queued, batch] = [newTrace(), newTrace()];
    const session = await perdure.session((_, number) => (number === 0 ? never() : "Done"));
    const { turnId } = await session.send("First");
    await eventually(() => session.requests.length);
    await queued.as.session(session.id).send("Second", { mode: "queue" });
    await api.post(`/v1/turns/${turnId}/cancel`);
    await batch.as.post("/v1/batches", { sessionId: session.id, tasks: [{ key: "a", prompt: "Do it" }] });
    await queued.found(/^POST \S+ > invoke_agent main > activity callModel > chat/);
    await batch.found(/^POST \/v1\/batches > invoke_agent main > activity callModel > chat/, 2);
  });

  test("metrics need a key, and the metrics key opens nothing else", async () => {
    const { key } = await api.post("/v1/keys", { userId: "someone" });
    const keys = ["", "Bearer wrong", `Bearer ${key}`, "Bearer dummy-metrics-key"];
    assert.deepEqual(await Promise.all(keys.map(async (each) => (await scrape(each)).status)), [401, 401, 403, 200]);
    assert.equal((await api.with({ authorization: keys[3] }).request("GET", "/v1/sessions")).status, 401);
  });

  test("metrics count what has happened, and have every name that an alert uses", async () => {
    const { name } = mock.script([call("exits"), "Done", "Again", call("refund", { key: "parked" })], "counted");
    const session = api.session((await api.post("/v1/sessions", { model: `chat/${name}` })).id);
    const turns = [await session.ask("Go"), await session.ask("More")];
    await session.send("Park");
    await session.until("approval.requested");
    await session.send("Behind", { mode: "queue" });
    const seen = await eventually(() => metrics().then((all) => all.first_text_seconds_count > 0 && all));
    assert.equal(seen['model_requests_total{model="chat/counted"}'], 4);
    assert.ok(seen['tokens_total{model="chat/counted",type="input"}'] > turns[0].usage.inputTokens);
    assert.deepEqual([seen.live_workers, seen.temporal_up, seen.unknown_outcomes], [1, 1, 1]);
    assert.ok(seen['parked_turns{waiting_for="approval"}'] > 0 && seen.oldest_queued_turn_seconds > 0);
    assert.ok(seen.first_text_seconds_sum > 0 && seen['first_text_seconds_bucket{le="60"}'] > 0);
    const names = Object.keys(seen).map((key) => key.split("{")[0]);
    for (const [, used] of deployFile("alerts.yaml").matchAll(/perdure_(\w+)/g)) assert.ok(names.includes(used), used);
  });
});

test("retention deletes idle sessions and old log rows, and nothing that is in use or recent", async () => {
  const [old, recent] = [await perdure.session(["Old"]), await perdure.session(["New"])];
  const parked = await perdure.session([call("refund", { key: "kept" })]);
  await Promise.all([old.ask("Go"), recent.ask("Go"), parked.send("Go"), parked.until("approval.requested")]);
  const ids = [old.id, recent.id, parked.id];
  const sql = connectPostgres(perdure.services.databaseUrl);
  await sql`update sessions set updated_at = now() - interval '2 days', active_at = now() - interval '2 days'
    where id in (${old.id}, ${parked.id})`;
  await sql`update model_requests set created_at = now() - interval '2 days' where session_id = ${parked.id}`;
  const day = 86_400_000;
  const db = createDb(sql, { publishSoon() {} }, {});
  await deleteAged(db, { sessions: day, modelRequests: day, auditLog: day, notifications: day });
  const left = await sql`select (select count(*) from model_requests where session_id = s.id), id
    from sessions s where id in ${sql(ids)} order by ordinal`.values();
  await sql.end();
  assert.deepEqual(left.flat(), [1, recent.id, 0, parked.id]);
});

test("a tracing setting that would lose spans stops the start, by name", async () => {
  const good = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url };
  const bad = {
    OTEL_EXPORTER_OTLP_ENDPOINT: "here",
    OTEL_EXPORTER_OTLP_PROTOCOL: "grpc",
    OTEL_TRACES_SAMPLER_ARG: "2",
  };
  for (const [name, value] of Object.entries(bad)) {
    await assert.rejects(startTracing(perdure.sql, { ...good, [name]: value }), { message: new RegExp(`^${name}`) });
  }
});

test("a warning from one of OpenTelemetry's components is logged with its words", (t) => {
  const { mock: warnings } = t.mock.method(log, "warn", () => {});
  createProvider(collector.url, {}, new RandomIdGenerator());
  diag.createComponentLogger({ namespace: "Exporter" }).warn("Spans were rejected", { count: 2 });
  assert.deepEqual(warnings.calls.at(-1).arguments, ["OpenTelemetry: Exporter: Spans were rejected"]);
});

test("any label stays on its line and reads back", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "n", '"', "\\", "\n", "}", "é") });
  const property = fc.asyncProperty(text, async (model) => {
    const lines = exposition([{ name: "m", type: "gauge", help: "h", samples: [{ labels: { model }, value: 1 }] }]);
    assert.equal(JSON.parse(/^m\{model=(".*")\} 1$/m.exec(lines)[1]), model);
  });
  return fc.assert(property, { seed: 7 });
});

test("the Compose file's Temporal has the embedded one's settings", () => {
  const settings = Object.entries(parse(deployFile("temporal-settings.yaml"))).map(([key, [{ value }]]) => [
    key,
    value,
  ]);
  assert.deepEqual(Object.fromEntries(settings), embeddedServer.dynamicConfig);
});

test("every table of work says what a restore does to it", async () => {
  const unhandled = await perdure.sql`
    select table_name from information_schema.columns
    where table_schema = 'public' and column_name = 'check_at' and to_regproc('after_restore_' || table_name) is null`;
  assert.deepEqual([...unhandled], [], "Add after_restore_<table>(), as in 150-restores.sql.");
});

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createSocketServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { bareEnvironment, freePort, scratchFolder } from "../support/environment.ts";
import { listen } from "../support/listen.ts";
import { refuses } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { spawnPerdure } from "../support/process.ts";

const portOf = async (server) => (await listen(server.unref())).port;

const apiKey = "dummy-right-key";
const lists = {
  "/v1/models": ["authorization", { data: [{ id: "small" }, { id: "large" }] }],
  "/v1/models?limit=1000": ["x-api-key", { data: [{ id: "small-20260101" }] }],
  "/v1beta/models?pageSize=1000": ["x-goog-api-key", { models: [{ name: "models/small" }] }],
  "/api/tags": ["authorization", { models: [{ name: "small:latest" }] }],
};
const vendorPort = await portOf(
  createServer(({ url, headers }, response) => {
    const [header, list] = lists[url] ?? [];
    response.writeHead(list ? (headers[header]?.endsWith(apiKey) ? 200 : 401) : 404).end(JSON.stringify(list));
  }),
);
const vendor = `http://127.0.0.1:${vendorPort}`;
const provider = (protocol, baseUrl, more) => ({ protocol, baseUrl, apiKey, models: { small: {} }, ...more });
const config = {
  providers: {
    chat: provider("openai-chat", `${vendor}/v1`, { models: { small: {}, smal: {} } }),
    anthropic: provider("anthropic", vendor),
    gemini: provider("gemini", vendor),
    ollama: provider("ollama", vendor),
    locked: provider("openai-chat", `${vendor}/v1`, { apiKey: "dummy-wrong-key" }),
    lost: provider("openai-chat", vendor),
    down: provider("openai-chat", `http://127.0.0.1:${await freePort()}/v1`),
  },
  routing: { priority: ["chat/small"] },
};

const withMock = (mock) => ({
  ...config,
  providers: { ...config.providers, mock: { protocol: "openai-chat", baseUrl: `${mock.url}/v1` } },
});
const perdure = await startPerdure({ config: withMock });
after(perdure.close);

const bySubject = ({ findings }) => Object.fromEntries(findings.map((finding) => [finding.subject, finding]));

/** Runs the command where no server does. */
async function alone(configText, env = {}, args = []) {
  const cwd = scratchFolder();
  if (configText) writeFileSync(join(cwd, "perdure.config.ts"), configText);
  const home = join(cwd, "home");
  const own = { ...bareEnvironment(), PERDURE_HOME: home, PERDURE_PORT: String(await freePort()), ...env };
  const run = spawnPerdure(["doctor", "--json", ...args], { cwd, env: own });
  return { code: await run.exited, found: bySubject(JSON.parse(run.stdout)), wrote: existsSync(home) };
}

test("the route finds each fault, gives its fix and shows no key", async () => {
  const diagnosis = await perdure.api.get("/v1/admin/doctor");
  const found = bySubject(diagnosis);
  const expected = {
    ok: [
      "config",
      "postgres",
      "postgres listen",
      "temporal",
      ...["chat", "anthropic", "gemini", "ollama"].map((name) => `model ${name}/small`),
    ],
    warning: ["provider lost"],
    failed: ["model chat/smal", "provider locked", "provider down"],
  };
  for (const [status, subjects] of Object.entries(expected)) {
    for (const subject of subjects) assert.equal(found[subject].status, status, found[subject].message);
  }
  assert.match(found["model chat/smal"].message, /lists small, large/);
  assert.match(found["provider locked"].fix, /providers\.locked\.apiKey/);
  assert.equal(diagnosis.ok, false);
  assert.ok(diagnosis.findings.every(({ status, fix }) => (status === "ok") === (fix === null)));
  assert.doesNotMatch(JSON.stringify(diagnosis), /dummy-\w+-key|live call/);
});

test("a live call is made once and logged, and its failure names the cause", async () => {
  const { name, requests } = perdure.mock.script(["ready", refuses(401, "The key has expired.")]);
  const live = async () => {
    const run = perdure.cli(["doctor", "--live", "--model", `mock/${name}`]);
    assert.equal(await run.exited, 1);
    return run.stdout;
  };
  assert.match(await live(), /^ok +live call mock\//m);
  assert.match(await live(), /^failed +live call .*auth: .*expired.*\n +Fix: .*apiKey/m);
  const logged = await perdure.sql`select from model_requests where purpose = 'doctor'`;
  assert.deepEqual([requests.length, logged.length], [2, 2]);
});

test("with nothing set up, the command says what to do, passes and writes nothing", async () => {
  const { code, found, wrote } = await alone();
  assert.deepEqual([code, wrote], [0, false]);
  assert.match(found.server.fix, /perdure start/);
  assert.match(found["provider demo"].fix, /OPENAI_API_KEY/);
});

test("a port whose listener never answers, and missing programs, are found", async () => {
  const port = await portOf(createSocketServer((socket) => socket.on("error", () => {})));
  const { found } = await alone(undefined, {
    PERDURE_PORT: String(port),
    PERDURE_CACHE: scratchFolder(),
    HOME: scratchFolder(),
    PATH: "",
  });
  assert.match(found.server.message, /EADDRINUSE/);
  assert.match(found.temporal.fix, /micromamba/);
});

test("without a server, it checks the providers and makes the live call itself", async () => {
  const { name } = perdure.mock.script(["ready"]);
  const text = `export default ${JSON.stringify(withMock(perdure.mock))}`;
  const { found } = await alone(text, {}, ["--live", "--model", `mock/${name}`]);
  assert.deepEqual([found["provider locked"].status, found[`live call mock/${name}`].status], ["failed", "ok"]);
});

test("a bad config does not hide the services' faults", async () => {
  const { code, found } = await alone("export default { limits: { maxSteps: 0 } }", {
    PERDURE_DATABASE_URL: perdure.services.databaseUrl.replace(/:\w[^:@]*@/, ":dummy-password@"),
    TEMPORAL_ADDRESS: perdure.services.temporal.address,
    TEMPORAL_NAMESPACE: "absent",
  });
  assert.equal(code, 1);
  assert.match(found.config.message, /limits\.maxSteps/);
  assert.match(found.postgres.fix, /password/);
  assert.match(found.temporal.fix, /TEMPORAL_NAMESPACE/);
});

/** Passes everything on but notifications, as a pooler in transaction mode does. */
function pooler(port) {
  return createSocketServer((client) => {
    const server = connect(port, "127.0.0.1");
    let unread = Buffer.alloc(0);
    client
      .on("error", () => {})
      .on("close", () => server.destroy())
      .pipe(server);
    server
      .on("error", () => {})
      .on("data", (bytes) => {
        unread = Buffer.concat([unread, bytes]);
        while (unread.length >= 5 && unread.length > unread.readInt32BE(1)) {
          const message = unread.subarray(0, unread.readInt32BE(1) + 1);
          unread = unread.subarray(message.length);
          if (message.toString("latin1", 0, 1) !== "A") client.write(message);
        }
      });
  });
}

test("a pooler that drops notifications is found, and so is a Temporal that is down", async () => {
  const url = new URL(perdure.services.databaseUrl);
  url.port = String(await portOf(pooler(Number(url.port))));
  const { found } = await alone(undefined, {
    PERDURE_DATABASE_URL: url.href,
    TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}`,
  });
  assert.deepEqual(
    [found.postgres.status, found["postgres listen"].status, found.temporal.status],
    ["ok", "failed", "failed"],
  );
  assert.match(found["postgres listen"].fix, /session mode/);
});

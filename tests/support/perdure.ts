import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import postgres from "postgres";
import { programFolder } from "../../infra/embedded/programs.ts";
import { findServices } from "../../infra/embedded/services.ts";
import { stopService } from "../../infra/embedded/supervise.ts";
import { adminKey, apiClient } from "./client.ts";
import { bareEnvironment, freePort, freePorts, scratchFolder } from "./environment.ts";
import { startMock } from "./mock/server.ts";
import { spawnPerdure } from "./process.ts";
import { eventually } from "./wait.ts";

/** A database and a task queue of this instance's own, on the services that tests/run.ts started. */
async function sharedServices() {
  const { TEST_DATABASE_URL, TEST_TEMPORAL_ADDRESS, TEST_TEMPORAL_UI_URL } = process.env;
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  const sql = postgres(TEST_DATABASE_URL);
  await sql`create database ${sql(name)}`;
  await sql.end();
  return {
    PERDURE_DATABASE_URL: TEST_DATABASE_URL.replace(/postgres$/, name),
    TEMPORAL_ADDRESS: TEST_TEMPORAL_ADDRESS,
    PERDURE_TEMPORAL_UI_URL: TEST_TEMPORAL_UI_URL,
    PERDURE_TASK_QUEUE: name,
  };
}

/** A provider for each protocol points at the mock. `config` is JSON, or a function of the mock. */
function configText(mock, config) {
  const { providers, limits, ...rest } = typeof config === "function" ? config(mock) : config;
  const whole = {
    providers: {
      chat: { protocol: "openai-chat", baseUrl: `${mock.url}/v1`, apiKey: "dummy-chat-key" },
      anthropic: { protocol: "anthropic", baseUrl: mock.url, apiKey: "dummy-anthropic-key" },
      gemini: { protocol: "gemini", baseUrl: mock.url, apiKey: "dummy-gemini-key" },
      responses: { protocol: "openai-responses", baseUrl: `${mock.url}/v1`, apiKey: "dummy-responses-key" },
      bedrock: { protocol: "bedrock", baseUrl: mock.url, apiKey: "dummy-bedrock-key" },
      ollama: { protocol: "ollama", baseUrl: mock.url, apiKey: "dummy-ollama-key" },
      ...providers,
    },
    routing: { priority: ["chat/default"], fallbacks: [] },
    limits: { modelRetryDelay: "10ms", ...limits },
    // Upkeep would take replies from a test's script.
    learning: { upkeep: false },
    ...rest,
  };
  return `import { testTools } from ${JSON.stringify(import.meta.resolve("./tools.ts"))};
    export default { ...${JSON.stringify(whole)}, tools: testTools(${JSON.stringify(mock.url)}) };`;
}

/**
 * Starts Perdure as users do, beside a mock model. With `embedded` it runs its own Postgres and Temporal, for tests
 * that stop them. Close it with `after(perdure.close)` or `await using`.
 */
export async function startPerdure({
  config = {},
  embedded = false,
  worker = true,
  env: extra = {},
  beforeStart,
} = {}) {
  const folder = scratchFolder();
  const home = join(folder, "home");
  const mock = await startMock();
  const configPath = join(folder, "perdure.config.ts");
  const writeConfig = (changed) => writeFileSync(configPath, configText(mock, changed));
  writeConfig(config);
  mkdirSync(home);
  if (embedded) await freePorts(home);
  // Bundling the workflows once for all files saves a second or two in each.
  const bundles = [join(folder, "../workflow-bundle"), join(home, "workflow-bundle")];
  if (existsSync(bundles[0])) copyFileSync(...bundles);

  const env = {
    ...bareEnvironment(),
    ...(embedded ? {} : await sharedServices()),
    PERDURE_HOME: home,
    PERDURE_PORT: String(await freePort()),
    PERDURE_API_KEY: adminKey,
    ...extra,
  };
  beforeStart?.(env);
  const processes = [];
  const cli = (args, more = {}) => {
    processes.push(spawnPerdure(args, { cwd: folder, env: { ...env, ...more } }));
    return processes.at(-1);
  };
  const start = () => cli(["start", ...(worker ? [] : ["--no-worker"])]).ready();
  const main = await start();
  if (process.env.TEST_SCRATCH && existsSync(bundles[1])) copyFileSync(...bundles.toReversed());

  const services = findServices(home, env);
  const sql = postgres(services.databaseUrl, { onnotice: () => {} });
  const connection = Connection.lazy({ address: services.temporal.address });
  const api = apiClient(main.url);
  const perdure = {
    api,
    mock,
    main,
    home,
    folder,
    configPath,
    services,
    sql,
    temporal: new Client({ connection }),
    cli,
    writeConfig,
    /** Runs `perdure start` again, on the same data and port. */
    restart: async () => (perdure.main = await start()),
    addWorker: () => cli(["worker"]).ready(),
    addApi: (more) => cli(["api"], { PERDURE_PORT: "0", ...more }).ready(),
    logs: () => processes.map(({ stderr }) => stderr).join(""),
    /** A turn's first text can come before Temporal has its workflow. */
    async workflowOf(turnId) {
      const handle = perdure.temporal.workflow.getHandle(`turn/${turnId}`);
      await eventually(() => handle.describe(), "the turn's workflow", 30_000);
      return handle;
    },
    /** A turn can end before its workflow does, so this waits for the whole history. */
    async historyOf(workflowId) {
      const handle = perdure.temporal.workflow.getHandle(workflowId);
      await handle.result();
      return handle.fetchHistory();
    },
    temporalCli(...args) {
      const command = join(programFolder("temporal"), "temporal");
      const result = spawnSync(command, [...args, "--address", services.temporal.address], {
        env: { HOME: folder },
        encoding: "utf8",
      });
      if (result.status !== 0) throw new Error(result.stderr);
      return result.stdout;
    },
    /** A new session on a model that follows the script. */
    async session(replies, { provider = "chat", as = api, ...fields } = {}) {
      const { name, requests } = mock.script(replies);
      const { id } = await as.post("/v1/sessions", { model: `${provider}/${name}`, ...fields });
      return { ...as.session(id), requests };
    },
    async close() {
      await Promise.all(processes.map((each) => each.kill()));
      await Promise.all([
        stopService(home, "postgres"),
        stopService(home, "temporal"),
        sql.end({ timeout: 0 }),
        connection.close(),
      ]);
      mock.close();
    },
    [Symbol.asyncDispose]: () => perdure.close(),
  };
  return perdure;
}

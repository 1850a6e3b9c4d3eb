// Installs the working tree as users do, with the machine's own Node and npm. It needs the npm registry.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { runningProcess } from "../../infra/embedded/process-record.ts";
import { stopService } from "../../infra/embedded/supervise.ts";
import { adminKey, apiClient } from "../support/client.ts";
import { freePorts, npmEnvironment, scratchFolder } from "../support/environment.ts";
import { call, startMock, toolOutputs } from "../support/mock/server.ts";
import { spawnPerdure } from "../support/process.ts";

const root = fileURLToPath(new URL("../../", import.meta.url));
const modules = dirname(dirname(fileURLToPath(import.meta.resolve("typescript/package.json"))));
const env = { ...npmEnvironment(), npm_config_prefer_offline: "true" };
const run = (cwd, program, args, more = {}) =>
  promisify(execFile)(program, args, { cwd, env: { ...env, ...more } }).then(
    ({ stdout }) => stdout,
    (error) => assert.fail(error.message + error.stdout),
  );

const repository = scratchFolder();
const files = await run(root, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
for (const file of files.split("\0")) {
  if (file && existsSync(join(root, file))) cpSync(join(root, file), join(repository, file));
}
// For a git URL npm installs every devDependency, which is most of this test's time. Those of the tests are left out.
const sources = globSync("**/*.{ts,tsx,css}", { cwd: repository, exclude: ["tests/**"] })
  .map((file) => readFileSync(join(repository, file), "utf8"))
  .join();
const isForBuild = ([name]) => /^(typescript$|@types\/)/.test(name) || new RegExp(`"${name}["/]`).test(sources);
const whole = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const devDependencies = Object.fromEntries(Object.entries(whole.devDependencies).filter(isForBuild));
const manifest = JSON.stringify({ ...whole, devDependencies });
writeFileSync(join(repository, "package.json"), manifest);
const commit = "-c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Package";
for (const args of ["init -q", "add -A", commit]) await run(repository, "git", args.split(" "));

const mock = await startMock();
after(mock.close);

const config = (model) => `
  import { defineConfig, defineTool } from "perdure";
  import { z } from "zod";
  export default defineConfig({
    providers: {
      mock: { protocol: "openai-chat", baseUrl: "${mock.url}/v1", apiKey: "dummy-key" },
      "openai-responses": { protocol: "openai-responses", baseUrl: "${mock.url}/v1", apiKey: "dummy-key" },
      anthropic: { protocol: "anthropic", baseUrl: "${mock.url}", apiKey: "dummy-key" },
      gemini: { protocol: "gemini", baseUrl: "${mock.url}", apiKey: "dummy-key" },
      bedrock: { protocol: "bedrock", baseUrl: "${mock.url}", apiKey: "dummy-key" },
    },
    learning: { upkeep: false },
    routing: { priority: ["mock/${model}"] },
    tools: {
      double: defineTool({
        description: "Doubles a number.",
        input: z.object({ count: z.number() }),
        risk: "read",
        execute({ count }) {
          // @ts-expect-error The input is typed.
          void count.length;
          return count * 2;
        },
      }),
    },
  });`;

const project = join(scratchFolder(), "project");
mkdirSync(project);
writeFileSync(join(project, "package.json"), '{ "type": "module" }');
writeFileSync(join(project, "client.ts"), 'export { createClient } from "perdure/client";');

/** The vendors' SDKs are bundled into the package, so each is made to work once. */
async function useLibraries(url) {
  const api = apiClient(url);
  for (const provider of ["anthropic", "gemini", "bedrock", "openai-responses"]) {
    const { id } = await api.post("/v1/sessions", { model: `${provider}/${mock.script(["Hello"]).name}` });
    assert.equal((await api.session(id).ask("Hi")).text, "Hello", provider);
  }
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  const listed = await api.send("POST", "/v1/mcp", list, {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  });
  assert.match(await listed.text(), /ask_main/);
}

async function installAndUse(source) {
  const calls = [call("double", { count: 21 }), call("bash", { command: "echo sandboxed" })];
  const { name, requests } = mock.script([calls, "It is 42."]);
  const home = join(scratchFolder(), "home");
  writeFileSync(join(project, "perdure.config.ts"), config(name));
  // The second install replaces the first. npm keeps only those dependencies that both ask for.
  rmSync(join(project, "node_modules/perdure"), { recursive: true, force: true });
  await run(project, "npm", ["install", `perdure@${source}`]);

  const strict = "--noEmit --strict --skipLibCheck --module nodenext perdure.config.ts client.ts";
  await run(project, process.execPath, [join(modules, ".bin/tsc"), ...strict.split(" ")]);
  await run(project, "node", ["--input-type=module", "-e", 'import { createClient } from "perdure/client"']);
  const dist = join(project, "node_modules/perdure/dist");
  assert.deepEqual(globSync("**/*.ts", { cwd: dist, exclude: ["**/*.d.ts"] }), []);

  const imports = ["activities/mcp/connection.js", "infra/telemetry/provider.js"].map((file) => `import "./${file}";`);
  await run(dist, process.execPath, ["--input-type=module", "-e", imports.join("")]);

  await freePorts(home);
  const settings = { PERDURE_HOME: home, PERDURE_PORT: "0", PERDURE_API_KEY: adminKey };
  const start = spawnPerdure(["start"], { cwd: project, env: { ...env, ...settings } }, ["npx", "--no", "perdure"]);
  try {
    const { url } = await start.ready();
    // Without npx, which would put the package's Node on PATH.
    const args = ["run", "--profile", "coding", "--mode", "trust", "Double 21"];
    assert.match(
      await run(project, "node_modules/.bin/perdure", args, { ...settings, PERDURE_URL: url }),
      /It is 42\./,
    );
    assert.match(toolOutputs(requests[1]).join(), /^42,.*sandboxed/s);
    assert.equal((await fetch(url, { headers: { accept: "text/html" } })).status, 200);
    await useLibraries(url);
  } finally {
    const pid = runningProcess(home, "perdure");
    if (pid) process.kill(pid, "SIGTERM");
    await start.exited;
    await Promise.all([stopService(home, "postgres"), stopService(home, "temporal")]);
  }
}

const patient = { timeout: 900_000 };

describe("the package", patient, () => {
  test("installed from a git URL, it runs a typed config's tool", patient, () =>
    installAndUse(`git+file://${repository}`),
  );

  test("so it does from npm pack, which leaves the clone as it was", patient, async () => {
    symlinkSync(modules, join(repository, "node_modules"));
    const packs = scratchFolder();
    const [{ filename }] = JSON.parse(await run(repository, "npm", ["pack", "--json", "--pack-destination", packs]));
    assert.equal(readFileSync(join(repository, "package.json"), "utf8"), manifest);
    assert.ok(!existsSync(join(repository, "dist")));
    await installAndUse(`file:${join(packs, filename)}`);
  });
});

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { completeConfig } from "../../activities/complete-config.ts";
import { watchConfig } from "../../infra/config/live-config.ts";
import { scratchFolder } from "../support/environment.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

async function load(text, { env = {}, name = "perdure.config.ts" } = {}) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "package.json"), '{ "type": "commonjs" }');
  writeFileSync(join(folder, name), text);
  const live = await watchConfig(join(folder, name), (config) => completeConfig(config, env));
  await live.close();
  return live.current;
}

test("a bad config is reported with the file, the path and the cause", async () => {
  for (const [text, message] of [
    ["export const config = {}", /no default export/],
    ['export default {\n  apiKey: "sk-secret" oops }', /^(?!.*sk-secret).*SyntaxError.*perdure.config.ts:2/s],
    ["export default { provders: {} }", /"provders"/],
    ['export default { providers: { a: { protocol: "smtp" } } }', /providers\.a\.protocol: .*"anthropic"/],
    ['export default { providers: { a: { protocol: "gemini" } } }', /routing\.priority: Name a model/],
    ['export default { routing: { priority: ["a/b"] } }', /routing\.priority\.0: There is no model "a\/b"/],
    ['export default { agents: { a: { tools: ["x"] } } }', /agents\.a\.tools\.0: There is no tool "x"/],
    ['export default { tools: { "a b": { description: "", execute() {} } } }', /tools\.a b: Use up to 64/],
    ['export default { tools: { a: { description: "" } } }', /tools\.a\.execute: Expected a function/],
    [
      'export default { tools: { a: { description: "", input: { type: "string" }, execute() {} } } }',
      /tools\.a\.input: .*object/,
    ],
    ["export default { limits: { approvalTimeout: 5 } }", /limits\.approvalTimeout: Expected a duration/],
    ['export default { limits: { approvalTimeout: "999999999d" } }', /limits\.approvalTimeout: .* at most 36500d/],
  ]) {
    await assert.rejects(
      load(text),
      (error) => (assert.match(error.message, message), error.message.startsWith("Bad config in ")),
    );
  }
});

test("a config loads from any folder, as TypeScript or JavaScript, with a BOM and CRLF too", async () => {
  const text = `import { defineConfig, defineTool } from "perdure";
    import { z } from "zod";
    export default defineConfig({
      agents: { main: { instructions: \`One\nTwo\` } },
      tools: { a: defineTool({ description: "A", input: z.object({ n: z.int() }), execute: ({ n }) => n }) },
    });`;
  for (const name of ["perdure.config.ts", "perdure.config.js", "perdure.config.mjs"]) {
    const { agents, tools } = await load(`\ufeff${text.replaceAll("\n", "\r\n")}`, { name });
    assert.equal(agents.main.instructions, "One\nTwo");
    assert.partialDeepStrictEqual(tools.a, { risk: "dangerous", idempotent: false, input: { required: ["n"] } });
  }
});

test("keys in the environment set providers up only when the config has none, and the demo only when nothing does", async () => {
  const providersOf = async (text, env) => Object.keys((await load(`export default ${text}`, { env })).providers);
  const env = { ANTHROPIC_API_KEY: "dummy", GEMINI_API_KEY: "dummy" };
  assert.deepEqual(await providersOf("{}", {}), ["demo"]);
  assert.deepEqual(await providersOf("{}", env), ["anthropic", "gemini"]);
  assert.deepEqual(await providersOf('{ providers: { own: { protocol: "gemini", models: { m: {} } } } }', env), [
    "own",
  ]);
});

test("an edit applies by itself, to an imported file too, and a bad one leaves the last good config", async () => {
  await using perdure = await startPerdure();
  const write = (name, text) => writeFileSync(join(perdure.folder, name), text);
  const reloads = () => perdure.logs().split("config reloaded").length - 1;
  async function outputs() {
    // Three slow calls at once need new threads, which must load the last good files.
    const session = await perdure.session([[1, 2, 3].map(() => call("version")), "Done"]);
    await session.ask("Go");
    return toolOutputs(session.requests[1]).join();
  }
  write("version.ts", 'export const version: string = "one";');
  write(
    "perdure.config.ts",
    `import { version } from "./version.ts";
    const execute = () => new Promise((resolve) => setTimeout(resolve, 300, version));
    export default {
      providers: { chat: { protocol: "openai-chat", baseUrl: "${perdure.mock.url}" } },
      routing: { priority: ["chat/x"] },
      tools: { version: { description: "", risk: "read", execute } },
    };`,
  );
  await eventually(() => reloads() === 1);
  write("version.ts", "export const version = ;");
  await eventually(() => /Bad config.*version\.ts.*last good config/.test(perdure.logs()));
  assert.equal(await outputs(), "one,one,one");
  write("version.ts", 'export { version } from "./later.ts";');
  await eventually(() => /Bad config.*Cannot find module.*later\.ts/.test(perdure.logs()));
  write("later.ts", 'export const version = "two";');
  await eventually(() => reloads() === 2);
  assert.equal(await outputs(), "two,two,two");
});

// The servers, their templates, tool parsers and wire formats are real. Only the weights follow a script.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { locate, programFolder } from "../../infra/embedded/programs.ts";
import { freePort, scratchFolder } from "../support/environment.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { ollamaTemplate, scriptedModel } from "./scripted-model.ts";

/** Installs a program from conda-forge beside Perdure's own, once. */
function install(program, spec) {
  const prefix = join(programFolder("temporal"), "../..", `test-${program}`);
  if (!existsSync(join(prefix, ".installed"))) {
    const client = ["micromamba", "mamba", "conda"].map((each) => locate(each)).find(Boolean);
    assert.ok(client, `Installing ${spec} needs a conda client.`);
    rmSync(prefix, { recursive: true, force: true });
    execFileSync(client, ["create", "-yq", "--prefix", prefix, "--override-channels", "-c", "conda-forge", spec]);
    writeFileSync(join(prefix, ".installed"), "");
  }
  return join(prefix, "bin", program);
}

const folder = scratchFolder();
const cue = "§sunny§";
const before = ["<tool_call>", '\n{"name": "look", ', '"arguments": {"key": ', '"Oslo"}}\n', "</tool_call>"];
writeFileSync(join(folder, "model.gguf"), scriptedModel({ before, cue, after: ["The", " sun", " is out."] }));
writeFileSync(join(folder, "Modelfile"), `FROM ./model.gguf\nTEMPLATE """${ollamaTemplate}"""\n`);

const [llamaPort, ollamaPort] = [await freePort(), await freePort()];
const [llamaUrl, ollamaUrl] = [llamaPort, ollamaPort].map((port) => `http://127.0.0.1:${port}`);
const options = { cwd: folder, env: { HOME: folder, OLLAMA_HOST: ollamaUrl, OLLAMA_NO_CLOUD: "1" } };

async function serve(command, args, readyUrl) {
  const server = spawn(command, args, { ...options, stdio: process.env.TEST_LOGS ? "inherit" : "ignore" });
  const closed = once(server, "close");
  after(() => (server.kill(), closed));
  await eventually(async () => (await fetch(readyUrl)).ok, `${command} to start`);
}

const ollama = install("ollama", "ollama=0.20.7=cpu*");
const llamaArgs = `-m model.gguf --jinja --threads 1 --ctx-size 8192 --host 127.0.0.1 --port ${llamaPort}`.split(" ");
await serve(install("llama-server", "llama.cpp=9222=cpu*"), llamaArgs, `${llamaUrl}/health`);
await serve(ollama, ["serve"], ollamaUrl);
execFileSync(ollama, ["create", "scripted"], { ...options, stdio: "pipe" });

const providers = {
  llama_chat: { preset: "llama.cpp", baseUrl: `${llamaUrl}/v1` },
  llama_responses: { preset: "llama.cpp", protocol: "openai-responses", baseUrl: `${llamaUrl}/v1` },
  llama_anthropic: { preset: "llama.cpp", protocol: "anthropic", baseUrl: llamaUrl },
  ollama_native: { preset: "ollama", baseUrl: ollamaUrl },
  ollama_chat: { preset: "ollama", protocol: "openai-chat", baseUrl: `${ollamaUrl}/v1` },
};
const perdure = await startPerdure({ config: { providers, agents: { main: { tools: ["look"] } } } });
after(perdure.close);
perdure.mock.onTool("Oslo", () => cue);

const sessionOn = async (model) => perdure.api.session((await perdure.api.post("/v1/sessions", { model })).id);

for (const provider of Object.keys(providers)) {
  test(`${provider} runs a tool and answers from its result`, async () => {
    const runs = perdure.mock.toolRuns("Oslo").length;
    const turn = await (await sessionOn(`${provider}/scripted`)).ask("How is the weather in Oslo?");
    assert.partialDeepStrictEqual(turn, { error: null, status: "completed", text: "The sun is out." });
    assert.ok(turn.usage.inputTokens > 0 && turn.usage.outputTokens > 0);
    assert.equal(perdure.mock.toolRuns("Oslo").length, runs + 1);
  });
}

for (const provider of ["llama_chat", "ollama_native"]) {
  test(`${provider} reports a prompt that does not fit, and cuts nothing off`, async () => {
    const turn = await (await sessionOn(`${provider}/scripted`)).ask("x".repeat(10_000));
    assert.partialDeepStrictEqual(turn, { status: "failed", error: { reason: "context_overflow" } });
  });
}

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { modelFacts } from "../../activities/providers/model-facts.ts";
import { withDefaultProviders } from "../../activities/routing/default-providers.ts";
import { configSchema } from "../../schema/config.ts";
import { presets, provider } from "../../schema/config/providers.ts";
import { scratchFolder } from "../support/environment.ts";
import { listen } from "../support/listen.ts";
import { refuses, startMock } from "../support/mock/server.ts";
import { ask, protocols, textOf } from "./direct.ts";

const mock = await startMock();
after(mock.close);
const completed = (providers, env) => withDefaultProviders(configSchema.parse({ providers }), env);

async function requestTo(settings, fields = {}) {
  const { name, requests } = mock.script(["Hello."]);
  assert.equal(textOf(await ask({ baseUrl: mock.url, ...settings }, { model: name, ...fields })), "Hello.");
  return requests[0];
}

function setEnv(context, values) {
  Object.assign(process.env, values);
  context.after(() => Object.keys(values).forEach((key) => delete process.env[key]));
}

async function serve(context, handler) {
  const { url, close } = await listen(createServer(handler));
  context.after(close);
  return url;
}

test("every preset answers, with its own key and no secret from the environment", async (context) => {
  const names =
    "OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY OLLAMA_API_KEY AWS_BEARER_TOKEN_BEDROCK AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY";
  const headers = "Authorization: Bearer elsewhere\nX-Api-Key: elsewhere\nX-Gateway: elsewhere";
  setEnv(context, {
    ...Object.fromEntries(names.split(" ").map((name) => [name, "elsewhere"])),
    OPENAI_CUSTOM_HEADERS: headers,
    ANTHROPIC_CUSTOM_HEADERS: headers,
  });
  assert.ok(Object.keys(presets).length >= 20);
  for (const preset of Object.keys(presets)) {
    const sent = await requestTo({ preset, apiKey: "its-own", headers: { "X-Team": "blue" } });
    assert.match(JSON.stringify(sent.headers), /its-own/, preset);
    assert.equal(sent.headers["x-team"], "blue");
    const keyless = preset === "bedrock" ? {} : await requestTo({ preset });
    assert.doesNotMatch(JSON.stringify([sent.url, sent.headers, keyless.url, keyless.headers]), /elsewhere/, preset);
  }
  await assert.rejects(ask({ preset: "bedrock", baseUrl: mock.url }), { reason: "auth" });
});

test("no protocol follows a redirect", async (context) => {
  let followed = 0;
  const location = await serve(context, (_request, response) => (followed++, response.end()));
  for (const protocol of protocols) {
    const { name } = mock.script([refuses(307, "Moved.", { location })]);
    await assert.rejects(ask({ protocol, baseUrl: mock.url, apiKey: "dummy" }, { model: name }));
  }
  assert.equal(followed, 0);
});

test("a key from the environment is given only to its vendor's address", () => {
  const env = { DEEPSEEK_API_KEY: "d", OPENAI_API_KEY: "o", AZURE_OPENAI_API_KEY: "a" };
  const keyOf = (settings) => completed({ p: settings }, env).providers.p.apiKey;
  assert.equal(keyOf({ preset: "deepseek" }), "d");
  assert.equal(keyOf({ protocol: "openai-chat" }), "o");
  assert.equal(keyOf({ preset: "azure", baseUrl: "https://mine.openai.azure.com/openai/v1" }), "a");
  for (const preset of ["deepseek", "openai", "azure"]) assert.equal(keyOf({ preset, baseUrl: mock.url }), undefined);
  for (const settings of [{ preset: "groq" }, { preset: "vllm" }, { protocol: "openai-chat", baseUrl: mock.url }]) {
    assert.equal(keyOf(settings), undefined);
  }
  assert.deepEqual(completed({}, env).routing.priority, [
    `openai/${presets.openai.model}`,
    `deepseek/${presets.deepseek.model}`,
  ]);
});

test("a provider that cannot work is refused with its field", () => {
  const faultOf = (settings) => provider.safeParse(settings).error?.issues[0].path.join(".");
  assert.equal(faultOf({}), "protocol");
  assert.equal(faultOf({ preset: "deepsek" }), "preset");
  assert.equal(faultOf({ preset: "azure" }), "baseUrl");
  assert.equal(faultOf({ preset: "vllm", baseUrl: "localhost" }), "baseUrl");
  assert.equal(faultOf({ preset: "vertex", credentials: "default" }), "project");
  assert.equal(faultOf({ preset: "groq", apiKey: "two\nlines" }), "apiKey");
  assert.equal(faultOf({ preset: "groq", models: { m: { price: { input: -1, output: 1 } } } }), "models.m.price.input");
});

test("Bedrock signs with the credentials given, or with the default ones when told to", async (context) => {
  const credentials = { accessKeyId: "GIVEN", secretAccessKey: "dummy" };
  const given = await requestTo({ preset: "bedrock", region: "eu-west-1", credentials });
  assert.match(given.headers.authorization, /^AWS4-HMAC-SHA256 Credential=GIVEN\/\d+\/eu-west-1\/bedrock\//);
  setEnv(context, { AWS_ACCESS_KEY_ID: "FOUND", AWS_SECRET_ACCESS_KEY: "dummy" });
  assert.match((await requestTo({ preset: "bedrock", credentials: "default" })).headers.authorization, /=FOUND\//);
});

test("Vertex uses Google's default credentials when told to", async (context) => {
  const token_url = await serve(context, (_request, response) =>
    response.setHeader("content-type", "application/json").end('{"access_token":"exchanged","expires_in":3600}'),
  );
  const folder = scratchFolder();
  const [file, path] = [join(folder, "token"), join(folder, "credentials.json")];
  writeFileSync(file, "dummy");
  writeFileSync(
    path,
    JSON.stringify({
      type: "external_account",
      audience: "test",
      subject_token_type: "jwt",
      token_url,
      credential_source: { file },
    }),
  );
  setEnv(context, { GOOGLE_APPLICATION_CREDENTIALS: path });
  const { url, headers } = await requestTo({
    preset: "vertex",
    credentials: "default",
    project: "p",
    region: "europe-west4",
  });
  assert.match(url, /^\/v1\/projects\/p\/locations\/europe-west4\/publishers\/google\/models\//);
  assert.equal(headers.authorization, "Bearer exchanged");
});

test("windows and prices come from the library, unless the config has its own", () => {
  const usage = {
    inputTokens: 1000,
    outputTokens: 100,
    cacheReadTokens: 600,
    cacheWriteTokens: 200,
    reasoningTokens: null,
  };
  const facts = (settings, name) => {
    const { contextWindow, cost } = modelFacts({ provider: provider.parse(settings), name });
    return [contextWindow, cost(usage) && Math.round(cost(usage) * 1e6)];
  };
  const haiku = [200_000, 200 + 60 + 250 + 500];
  assert.deepEqual(facts({ preset: "anthropic" }, "claude-haiku-4-5"), haiku);
  assert.deepEqual(facts({ protocol: "anthropic", baseUrl: mock.url }, "claude-haiku-4-5"), haiku);
  const own = { contextWindow: 9, price: { input: 2, output: 10, cacheRead: 1 } };
  assert.deepEqual(facts({ preset: "anthropic", models: { "claude-haiku-4-5": own } }, "claude-haiku-4-5"), [9, 2400]);
  assert.deepEqual(facts({ preset: "openai" }, "unheard-of"), [undefined, null]);
  assert.deepEqual(facts({ preset: "ollama" }, "gpt-oss"), [32_768, 0]);
});

test("each vendor gets the history in its own dialect", async () => {
  const toolCall = { type: "tool_call", callId: "call_0123456789abcdef", name: "look", input: {} };
  const history = (...first) => ({
    maxOutputTokens: 99,
    messages: [
      { role: "user", parts: [{ type: "text", text: "Go" }] },
      { role: "assistant", parts: [...first, toolCall] },
      { role: "tool", parts: [{ ...toolCall, type: "tool_result", status: "ok", output: "Seen." }] },
      { role: "user", parts: [{ type: "text", text: "Faster" }] },
    ],
  });
  const thought = { type: "reasoning", text: "Hm." };
  const bodyOf = async (settings, ...first) => (await requestTo(settings, history(...first))).body;

  assert.equal((await bodyOf({ preset: "deepseek" })).messages[1].reasoning_content, "");
  assert.equal((await bodyOf({ preset: "deepseek" }, thought)).messages[1].reasoning_content, "Hm.");
  assert.equal((await bodyOf({ preset: "groq" }, thought)).messages[1].reasoning, "Hm.");
  const signed = { ...thought, signature: '[{"data":"opaque"}]' };
  assert.deepEqual((await bodyOf({ preset: "openrouter" }, signed)).messages[1].reasoning_details, [
    { data: "opaque" },
  ]);

  const openai = await bodyOf({ preset: "openai", protocol: "openai-chat" }, thought);
  assert.equal(openai.max_completion_tokens, 99);
  assert.doesNotMatch(JSON.stringify(openai), /Hm\.|max_tokens/);

  const { messages } = await bodyOf({ preset: "mistral" }, thought);
  assert.deepEqual(
    messages.map(({ role }) => role),
    ["user", "assistant", "tool", "assistant", "user"],
  );
  assert.match(messages[2].tool_call_id, /^[a-z\d]{9}$/);
  assert.equal(messages[1].content[0].thinking[0].text, "Hm.");
});

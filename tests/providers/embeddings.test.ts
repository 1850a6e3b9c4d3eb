import assert from "node:assert/strict";
import { after, test } from "node:test";
import OpenAI from "openai";
import { clearOfMidnight } from "../policy/midnight.ts";
import { adminKey } from "../support/client.ts";
import { freePort } from "../support/environment.ts";
import { startPerdure } from "../support/perdure.ts";

const providers = { gone: { preset: "vllm", baseUrl: `http://127.0.0.1:${await freePort()}` } };
const perdure = await startPerdure({
  worker: false,
  config: { providers, budgets: { users: { thrifty: { tokens: 3 } } } },
});
after(perdure.close);
const { api } = perdure;
const embed = (body, as = api) => as.request("POST", "/v1/embeddings", { model: "chat/e", input: "a", ...body });

for (const model of ["chat/e", "responses/e", "gemini/e", "ollama/e", "bedrock/amazon.titan-e", "bedrock/cohere.e"]) {
  test(`OpenAI's client gets vectors from ${model}, in order`, async () => {
    const client = new OpenAI({ baseURL: `${api.url}/v1`, apiKey: adminKey, maxRetries: 0 });
    const { data, usage } = await client.embeddings.create({ model, input: ["a", "bbb"] });
    assert.deepEqual(
      data.map(({ embedding }) => embedding),
      [
        [1, 97],
        [3, 98],
      ],
    );
    assert.ok(usage.prompt_tokens > 0);
  });
}

test("a call is logged, and counts against its user's budget", async () => {
  await clearOfMidnight();
  const thrifty = api.with({ "x-perdure-user": "thrifty" });
  assert.deepEqual((await embed({}, thrifty)).body.data[0].embedding, [1, 97]);
  assert.partialDeepStrictEqual(await embed({}, thrifty), {
    status: 403,
    body: { error: { code: "budget_exceeded" } },
  });
  const rows =
    await perdure.sql`select purpose, model, usage ->> 'inputTokens' as tokens from model_requests where user_id = 'thrifty'`;
  assert.deepEqual([...rows], [{ purpose: "embedding", model: "chat/e", tokens: "3" }]);
});

test("bad input and a provider that is down are told apart", async () => {
  const cases = [
    [{ model: "nobody/e" }, 400, /^model: There is no model/],
    [{ model: "anthropic/e" }, 400, /has no embeddings/],
    [{ input: "" }, 400, /^input/],
    [{ input: Array.from({ length: 97 }, () => "a") }, 400, /^input/],
    [{ model: "gone/e" }, 502, /^There are no embeddings: server error\.$/],
  ] as const;
  for (const [fields, expected, message] of cases) {
    const { status, body } = await embed(fields);
    assert.equal(status, expected);
    assert.match(body.error.message, message);
  }
});

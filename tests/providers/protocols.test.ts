import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { z } from "zod";
import { compileMessages } from "../../activities/prompt/compile-messages.ts";
import type { ModelRequest } from "../../activities/providers/provider.ts";
import { toJsonSchema } from "../../schema/config.ts";
import { breaksOff, call, hitsOutputLimit, startMock, thinks, usesCache } from "../support/mock/server.ts";
import { sse } from "../support/mock/rules.ts";
import { ask, decode, ofType, protocols, textOf } from "./direct.ts";

const mock = await startMock();
after(mock.close);

async function exchange(
  protocol,
  reply,
  { model, settings, ...fields }: Partial<ModelRequest> & { settings?: object } = {},
) {
  const { name, requests } = mock.script([reply], model);
  const events = await ask({ protocol, baseUrl: mock.url, apiKey: "dummy", ...settings }, { model: name, ...fields });
  return { events, finish: ofType(events, "finish")[0], ...requests[0] };
}

const input = z.object({ key: z.literal("a"), note: z.email().optional() });
const tools = [{ name: "look", description: "", inputSchema: toJsonSchema(input) }];
const outputSchema = { type: "object", properties: { verdict: { type: "string" } }, required: ["verdict"] };

const settingsOf = {
  "openai-chat": { reasoning_effort: "low", temperature: 0.5, max_tokens: 3000 },
  "openai-responses": { reasoning: { effort: "low" }, temperature: 0.5, max_output_tokens: 3000, store: false },
  anthropic: { thinking: { type: "enabled", budget_tokens: 2048 }, max_tokens: 3000 },
  gemini: { generationConfig: { thinkingConfig: { thinkingLevel: "LOW" }, temperature: 0.5, maxOutputTokens: 3000 } },
  bedrock: {
    additionalModelRequestFields: { reasoning_effort: "low" },
    inferenceConfig: { temperature: 0.5, maxTokens: 3000 },
  },
  ollama: { think: true, options: { temperature: 0.5, num_predict: 3000, num_ctx: 32_768 } },
};

for (const protocol of protocols) {
  test(`${protocol} counts cached tokens as input, and tells a whole answer from a cut one`, async () => {
    const { finish } = await exchange(protocol, ["Hi", usesCache(6, 3)]);
    const [read, written] = { gemini: [6, null], ollama: [null, null] }[protocol] ?? [6, 3];
    assert.partialDeepStrictEqual(finish, {
      reason: "stop",
      usage: { inputTokens: 10, outputTokens: 5, cacheReadTokens: read, cacheWriteTokens: written },
    });
    assert.equal((await exchange(protocol, ["Hi", hitsOutputLimit])).finish.reason, "length");
    const broken = await exchange(protocol, ["Hi", call("look"), breaksOff]).catch(() => ({ finish: undefined }));
    assert.equal(broken.finish, undefined);
  });

  test(`${protocol} sends effort, temperature, the output cap and the output schema`, async () => {
    const { body } = await exchange(protocol, "{}", {
      reasoningEffort: "low",
      temperature: 0.5,
      maxOutputTokens: 3000,
      outputSchema,
    });
    assert.partialDeepStrictEqual(body, settingsOf[protocol]);
    assert.match(JSON.stringify(body), /verdict/);
    const withTools = (settings) => exchange(protocol, "{}", { outputSchema, tools, settings });
    assert.doesNotMatch(JSON.stringify((await withTools({})).body), /verdict/);
    assert.match(JSON.stringify((await withTools({ nativeOutput: "always" })).body), /verdict/);
  });

  test(`${protocol} is strict on request, where it can be`, async () => {
    const openai = protocol.startsWith("openai");
    const reply = call("look", { key: "a", ...(openai && { note: null }) });
    const { body, events } = await exchange(protocol, reply, { tools, settings: { strictTools: true } });
    assert.equal(JSON.stringify(body).includes('"strict":true'), !["gemini", "ollama"].includes(protocol));
    assert.deepEqual(JSON.parse(ofType(events, "tool_call")[0].arguments), { key: "a" });
    assert.doesNotMatch(JSON.stringify((await exchange(protocol, "Hi", { tools })).body), /"strict":true/);
  });

  test(`${protocol} decodes the same however the bytes are cut`, async () => {
    const { name } = mock.script([[thinks("Nun…"), "Grüße, ", "世界 🌍", call("look", { key: "ä" })]]);
    let bytes: Uint8Array;
    const whole = await ask({ protocol, baseUrl: mock.url, apiKey: "dummy" }, { model: name }, async (...args) => {
      const response = await fetch(...args);
      return new Response((bytes = new Uint8Array(await response.arrayBuffer())), response);
    });
    assert.equal(textOf(whole), "Grüße, 世界 🌍");
    assert.deepEqual(
      await decode(
        protocol,
        [...bytes].map((byte) => Uint8Array.of(byte)),
      ),
      whole,
    );
  });
}

const step = fc.record({
  own: fc.boolean(),
  thought: fc.boolean(),
  text: fc.constantFrom("", " \n", "Words. "),
  calls: fc.array(
    fc.record({
      vendorId: fc.constantFrom("same", "functions.look:0", "x".repeat(70), undefined),
      name: fc.constantFrom("look", "1 odd.name"),
    }),
    { maxLength: 3 },
  ),
  steered: fc.boolean(),
});

test("every protocol accepts any mixed history, with thinking on and tools gone", async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...protocols),
    fc.array(step, { maxLength: 5 }),
    async (protocol, steps) => {
      const model = "claude-sonnet-4-5";
      const secret = Buffer.from(`signed by ${model}`).toString("base64");
      const user = { role: "user", parts: [{ type: "text", text: "Go" }] };
      const history = steps.flatMap(({ own, thought, text, calls, steered }, index) => {
        const signatures = {
          "openai-chat": undefined,
          "openai-responses": JSON.stringify({ id: `rs_${index}`, encrypted_content: secret }),
        };
        const signature = own ? (protocol in signatures ? signatures[protocol] : secret) : "foreign";
        const parts = calls.map((each, place) => ({
          type: "tool_call",
          callId: `call_${index}_${place}`,
          input: {},
          ...each,
        }));
        return [
          {
            role: "assistant",
            model: own ? "mine" : "other",
            parts: [
              ...(thought ? [{ type: "reasoning", text: "Hm.", signature }] : []),
              { type: "text", text },
              ...parts,
            ],
          },
          ...parts.toReversed().map((part) => ({
            role: "tool",
            parts: [{ ...part, type: "tool_result", status: "error", output: "No." }],
          })),
          ...(steered || calls.length === 0 ? [user] : []),
        ];
      });
      const messages = compileMessages([user, ...history] as never, "mine");
      const { events } = await exchange(protocol, "Fine.", {
        model,
        messages,
        reasoningEffort: "high",
        temperature: 1.5,
        settings: { reasoningField: "none" },
      });
      assert.equal(textOf(events), "Fine.");
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 300 });
});

test("Claude takes a budget up to 4.5, and an effort after that", async () => {
  const bodyOf = async (protocol, model) => (await exchange(protocol, "Hi", { model, reasoningEffort: "high" })).body;
  const adaptive = { thinking: { type: "adaptive" }, output_config: { effort: "high" } };
  for (const model of ["claude-sonnet-4-6", "claude-opus-5-6"])
    assert.partialDeepStrictEqual(await bodyOf("anthropic", model), adaptive);
  for (const model of ["claude-sonnet-4-20250514", "claude-haiku-4-5", "claude-3-7-sonnet-20250219"]) {
    assert.equal((await bodyOf("anthropic", model)).thinking.type, "enabled");
  }
  const { additionalModelRequestFields } = await bodyOf("bedrock", "us.anthropic.claude-opus-4-6-v1:0");
  assert.deepEqual(additionalModelRequestFields, adaptive);
});

const chat = (...chunks) =>
  decode(
    "openai-chat",
    chunks.map((chunk) => Buffer.from(`data: ${typeof chunk === "string" ? chunk : JSON.stringify(chunk)}\n\n`)),
  );

test("a Chat stream without a finish reason is whole only with [DONE]", async () => {
  const text = { choices: [{ delta: { content: "Hi" } }] };
  assert.partialDeepStrictEqual((await chat(text, "[DONE]")).at(-1), { type: "finish", usage: null });
  assert.deepEqual(ofType(await chat({ ...text, usage: { prompt_tokens: 1, completion_tokens: 1 } }), "finish"), []);
});

test("a stop reason that is a failure is not an answer", async () => {
  const stopped = (finish_reason) => chat({ choices: [{ delta: { content: "Hi" }, finish_reason }] });
  await assert.rejects(stopped("insufficient_system_resource"), { reason: "server_error" });
  await assert.rejects(stopped("MALFORMED_FUNCTION_CALL"), { reason: "server_error" });
  await assert.rejects(stopped("model_context_window_exceeded"), { reason: "context_overflow" });
  assert.partialDeepStrictEqual((await stopped("guardrail_intervened")).at(-1), { reason: "content_filter" });
});

const wholeCall = (key) => ({
  choices: [{ delta: { tool_calls: [{ id: "", function: { name: "look", arguments: `{"key":"${key}"}` } }] } }],
});

test("whole Chat calls with neither id nor index stay apart", async () => {
  assert.equal(ofType(await chat(wholeCall("a"), wholeCall("b"), "[DONE]"), "tool_call").length, 2);
});

test("a Responses stream may bring its output only at the end", async () => {
  const response = {
    status: "completed",
    output: [{ type: "message", content: [{ type: "output_text", text: "Hi" }] }],
  };
  assert.equal(textOf(await decode("openai-responses", [Buffer.from(sse("response.completed", { response }))])), "Hi");
});

test("usage that makes no sense is unknown", async () => {
  for (const prompt_tokens of [-1, "many", 1.5, 1e30]) {
    const events = await chat({ choices: [], usage: { prompt_tokens, completion_tokens: 1 } }, "[DONE]");
    assert.partialDeepStrictEqual(events.at(-1), { type: "finish", usage: null });
  }
});

test("signatures from before a provider's protocol was edited are left out", async () => {
  const edits = [
    ["openai-chat", '{"id":"rs"}'],
    ["openai-chat", "c2ln"],
    ["openai-responses", "c2ln"],
    ["anthropic", "[{}]"],
  ];
  for (const [protocol, signature] of edits) {
    const user = { role: "user", parts: [{ type: "text", text: "Go" }] };
    const parts = [
      { type: "reasoning", text: "Hm.", signature },
      { type: "text", text: "Yes." },
    ];
    const { body } = await exchange(protocol, "Hi", { messages: [user, { role: "assistant", parts }, user] as never });
    assert.doesNotMatch(JSON.stringify(body), /Hm\.|reasoning_details/);
  }
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { finishReason } from "../../activities/providers/wire.ts";
import { Answer } from "../../activities/turn/answer.ts";
import { decode } from "./direct.ts";

const tools = [
  { name: "send", inputSchema: { type: "object", properties: { to: { type: "string" } } } },
  { name: "ping", inputSchema: { type: "object", properties: {} } },
];

/** The inputs of the calls that would run. */
async function runs(protocol, body) {
  const answer = new Answer("", { write() {} }, { tools });
  for (const event of await decode(protocol, [Buffer.from(body)])) answer.add(event);
  return answer.calls.filter(({ fault }) => !fault).map(({ part }) => part.input);
}

const chat = (delta, finish_reason?) =>
  runs("openai-chat", `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\ndata: [DONE]\n\n`);
const calling = (text, name = "send") => ({ tool_calls: [{ index: 0, id: "c", function: { name, arguments: text } }] });
const named = (...events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

test("arguments are completed only after a clean end", async () => {
  for (const reason of [undefined, "novel"]) {
    for (const text of ['{"to":"userA@exa"', '{"to":"userA@exa', "", " "])
      assert.deepEqual(await chat(calling(text), reason), []);
    assert.deepEqual(await chat({ content: '<tool_call>{"name":"send","arguments":{"to":"a"}' }, reason), []);
    assert.deepEqual(await chat(calling('{"to":"userB"}'), reason), [{ to: "userB" }]);
    assert.deepEqual(await chat(calling("", "ping"), reason), [{}]);
  }
  await assert.rejects(chat(calling('{"to":"userB"'), "cancelled"), { reason: "server_error" });
  assert.deepEqual(await chat(calling('{"to":"userB"'), "tool_calls"), [{ to: "userB" }]);
  assert.deepEqual(await chat(calling(""), "tool_calls"), [{}]);
});

test("an Anthropic call whose block never closes does not run", async () => {
  const start = { type: "content_block_start", index: 0, content_block: { type: "tool_use", name: "send", input: {} } };
  const delta = {
    type: "content_block_delta",
    index: 0,
    delta: { type: "input_json_delta", partial_json: '{"to":"a"' },
  };
  for (const events of [[start], [start, delta], [start, delta, { type: "content_block_stop", index: 0 }]])
    assert.deepEqual(await runs("anthropic", named(...events, { type: "message_stop" })), []);
});

test("a Responses call that is not completed does not run, whatever the response says", async () => {
  for (const [status, text] of [
    ["incomplete", '{"to":"a"'],
    ["in_progress", ""],
  ]) {
    const output = [{ type: "function_call", call_id: "c", name: "send", arguments: text, status }];
    const body = named({ type: "response.completed", response: { status: "completed", output } });
    assert.deepEqual(await runs("openai-responses", body), []);
  }
});

test("vendors' words for an end", () => {
  const words = {
    stop: "stop STOP eos eos_token end_turn stop_sequence COMPLETE completed tool_calls tool_use function_call",
    length: "length MAX_TOKENS model_length max_output_tokens",
    content_filter: "LANGUAGE SAFETY IMAGE_SAFETY content_filtered refusal BLOCKLIST MODEL_ARMOR ESCALATION",
    unknown: "novel FINISH_REASON_UNSPECIFIED",
  };
  for (const [reason, list] of Object.entries(words))
    for (const word of list.split(" ")) assert.equal(finishReason(word), reason, word);
  for (const word of "timeout timed_out cancelled canceled failed interrupted OTHER CONTINUATION pause_turn".split(" "))
    assert.throws(() => finishReason(word), { reason: "server_error" }, word);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { zodTextFormat } from "openai/helpers/zod";
import { z } from "zod";
import { call, refuses, thinks, toolOutputs, userTexts } from "../support/mock/server.ts";
import { eventually, gate } from "../support/wait.ts";
import { png } from "./support.ts";

const tools = [{ type: "function", name: "weather", parameters: { type: "object", properties: {} } }];

export function responsesTests({ perdure: { api, mock }, script, openAi }) {
  const { responses } = openAi();
  const create = (input, more) => responses.create({ model: "main", input, ...more });

  test("a streamed response is the one that is retrieved, and resumes after any event", async () => {
    const { topic } = script([thinks("Hm"), "Looking. ", call("look", { key: "r1" })], ["Found", call("weather")]);
    const stream = responses.stream({ model: "main", input: topic, tools, metadata: { a_b: "c" } });
    const events = await Array.fromAsync(stream);
    const { id, output, output_text } = await stream.finalResponse();
    assert.deepEqual(
      output.map(({ type }) => type),
      ["reasoning", "message", "function_call"],
    );
    const { output_text: text, ...stored } = await responses.retrieve(id);
    assert.deepEqual([output_text, text, stored.metadata], ["Looking. Found", "Looking. Found", { a_b: "c" }]);
    const read = async (more) => Array.fromAsync(await responses.retrieve(id, { stream: true, ...more }));
    const whole = await read();
    assert.deepEqual(
      whole.map(({ type }) => type),
      events.map(({ type }) => type),
    );
    assert.deepEqual(whole.at(-1).response, stored);
    for (const after of [0, 4, whole.length - 2])
      assert.deepEqual(await read({ starting_after: after }), whole.slice(after + 1));
  });

  test("previous_response_id carries a tool turn on, goes on from it and branches", async () => {
    const { topic, requests } = script(call("weather"), "Sunny.", "A.", "B.");
    const first = await create(topic, { tools, instructions: "Only this once." });
    const result = [{ type: "function_call_output", call_id: first.output[0].call_id, output: "25" }];
    const second = await create(result, { tools, previous_response_id: first.id });
    assert.deepEqual([second.output_text, toolOutputs(requests[1])], ["Sunny.", ["25"]]);
    assert.deepEqual((await responses.retrieve(first.id)).output, first.output);
    await assert.rejects(create(result, { previous_response_id: first.id }), { status: 409 });
    await Promise.all(["Left", "Right"].map((input) => create(input, { previous_response_id: second.id })));
    assert.deepEqual(
      requests.slice(2).map((request) => userTexts(request).length),
      [2, 2],
    );
    assert.deepEqual(
      requests.map(({ body }) => JSON.stringify(body).includes("Only this once")),
      [true, false, false, false],
    );
  });

  test("a history may refer to the items of stored responses", async () => {
    const steps = ["Hello.", call("weather"), ["Hm. ", call("weather", { at: 2 })], "Sunny.", "Bye."];
    const { topic, requests } = script(...steps);
    const input = [{ role: "user", content: topic }];
    const texts = [];
    for (const next of ["Weather?", "result", "result", "Thanks", ""]) {
      const { output, output_text } = await create(input, { tools });
      texts.push(output_text);
      input.push(...output.map((item) => (item.type === "message" ? { type: "item_reference", id: item.id } : item)));
      const result = { type: "function_call_output", call_id: output.at(-1).call_id, output: "25" };
      input.push(next === "result" ? result : { role: "user", content: next });
    }
    assert.deepEqual(texts, ["Hello.", "", "Hm. ", "Sunny.", "Bye."]);
    assert.deepEqual([userTexts(requests[4]).length, toolOutputs(requests[4])], [3, ["25", "25"]]);
    await assert.rejects(create([{ type: "item_reference", id: "msg_1" }, input[0]]), { status: 404, param: "input" });
  });

  test("a client that stores nothing resends its items, with images and a schema", async () => {
    const { topic, requests } = script(call("weather"), '{"dots":1}');
    const content = [
      { type: "input_text", text: topic },
      { type: "input_image", image_url: `data:image/png;base64,${png}` },
    ];
    const fields = {
      model: "main",
      tools,
      store: false,
      text: { format: zodTextFormat(z.object({ dots: z.number() }), "n") },
    };
    const first = await responses.create({ ...fields, input: [{ role: "user", content }] });
    const result = { type: "function_call_output", call_id: first.output[0].call_id, output: "25" };
    const second = await responses.parse({ ...fields, input: [{ role: "user", content }, ...first.output, result] });
    assert.deepEqual([second.output_parsed, second.usage.input_tokens], [{ dots: 1 }, 10]);
    assert.deepEqual([requests[1].files[0].data, requests[1].messages.at(-1).role], [png, "tool"]);
    await assert.rejects(responses.retrieve(first.id), { status: 404 });
  });

  test("a background response is polled, cancelled, or reports its failure", async () => {
    const held = gate();
    const { topic } = script(["Working", held.pass], call("save", { key: "r2" }), refuses(400));
    const { id, status } = await create(topic, { background: true });
    assert.equal(status, "in_progress");
    await eventually(async () => (await responses.retrieve(id)).output_text === "Working");
    assert.equal((await responses.cancel(id)).status, "cancelled");
    const next = await create("Again", { background: true, previous_response_id: id });
    const failed = await eventually(async () => (await responses.retrieve(next.id)).error);
    assert.deepEqual([failed.code, mock.toolRuns("r2").length], ["invalid_request", 1]);
  });

  test("a response is its user's alone, and what cannot be honoured is named", async () => {
    const { id } = await create(script("Mine.").topic);
    const stranger = openAi({ apiKey: (await api.post("/v1/keys", { userId: "stranger" })).key }).responses;
    await assert.rejects(stranger.retrieve(id), { status: 404 });
    await assert.rejects(stranger.cancel(id), { status: 404 });
    const param = "previous_response_id";
    await assert.rejects(stranger.create({ model: "main", input: "Hi", [param]: id }), { status: 404, param });
    await assert.rejects(create("Hi", { tools: [{ type: "web_search" }] }), { status: 400, param: "tools.0.type" });
    await assert.rejects(create("Hi", { conversation: "c" }), { status: 400, param: "conversation" });
    await assert.rejects(create("Hi", { background: true, store: false }), { status: 400, param: "store" });
  });
}

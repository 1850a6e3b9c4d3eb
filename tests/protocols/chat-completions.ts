import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { listen } from "../support/listen.ts";
import { call, refuses, toolOutputs, userTexts } from "../support/mock/server.ts";
import { gate } from "../support/wait.ts";
import { png } from "./support.ts";

const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });
const weather = { type: "function", function: { name: "weather", parameters: { type: "object", properties: {} } } };

export function chatCompletionsTests({ perdure: { api, mock, sql }, script, openAi, linked }) {
  const client = openAi();
  async function ask(messages, more = {}, options = {}, as = client) {
    const sent = as.chat.completions.create({ model: "main", messages, ...more }, options);
    const { data, response } = await sent.withResponse();
    const [session, turn] = ["session", "turn"].map((name) => response.headers.get(`x-perdure-${name}`));
    return { ...data.choices[0], text: data.choices[0].message.content, usage: data.usage, session, turn };
  }

  test("the agents are the models", async () => {
    assert.deepEqual(
      (await client.models.list()).data.map(({ id }) => id),
      ["main", "other"],
    );
    assert.equal((await client.models.retrieve("other")).id, "other");
  });

  test("a streamed completion runs the agent's tools unseen, with the request's settings", async () => {
    const { topic, requests } = script(["Looking. ", call("look", { key: "c1" })], "Found.");
    const messages = [{ role: "system", content: "Speak as a pirate." }, user(topic)];
    const settings = { temperature: 0, max_tokens: 5, stream_options: { include_usage: true } };
    const done = await client.chat.completions.stream({ model: "main", messages, ...settings }).finalChatCompletion();
    const [{ message, finish_reason }] = done.choices;
    assert.deepEqual([message.content, message.tool_calls, finish_reason], ["Looking. Found.", undefined, "length"]);
    assert.equal(done.usage.prompt_tokens, 20);
    const { body } = requests[1];
    assert.match(JSON.stringify(body.messages[0]), /Be brief\..*Speak as a pirate\./);
    assert.deepEqual([body.temperature, body.max_tokens ?? body.max_completion_tokens], [0, 5]);
  });

  test("the caller's tools carry one turn on, and the conversation goes on in its session", async () => {
    const { topic, requests } = script(["Hm. ", call("weather"), call("weather", { at: 2 })], "Sunny.", "Welcome.");
    const messages = [user(topic)];
    const first = await ask(messages, { tools: [weather] });
    assert.equal(first.finish_reason, "tool_calls");
    const results = first.message.tool_calls.map(({ id }, at) => ({
      role: "tool",
      tool_call_id: id,
      content: `r${at}`,
    }));
    await assert.rejects(ask([...messages, first.message, results[0]]), { status: 400, message: /has no result/ });
    messages.push(first.message, ...results);
    const second = await ask(messages, { tools: [weather] });
    assert.deepEqual([second.text, second.turn, second.usage.prompt_tokens], ["Sunny.", first.turn, 10]);
    assert.deepEqual(toolOutputs(requests[1]), ["r0", "r1"]);
    assert.equal((await ask([...messages, second.message, user("Thanks")])).session, first.session);
  });

  test("a resent history keeps its session, and an edit or a regeneration branches with the hidden steps", async () => {
    const { topic, requests } = script(
      call("save", { key: "c2" }),
      "One.",
      "Two.",
      "Again.",
      "Edited.",
      "Back.",
      "Ok.",
    );
    const first = await ask([user(topic)]);
    const start = [user(topic), assistant("One.\n")];
    assert.equal((await ask([...start, user("More")])).session, first.session);
    assert.notEqual((await ask([...start, user("More")])).session, first.session);
    await ask([...start, user("Else")]);
    assert.equal((await ask([...start, user("More"), assistant("Two."), user("Last")])).session, first.session);
    await ask([...start, user("More"), assistant("Rewritten."), user("Last")]);
    const seen = requests.slice(3).map(({ messages }) => messages.slice(3).map(({ text }) => text.split("\n").at(-1)));
    assert.deepEqual(seen, [
      ["One.", "More"],
      ["One.", "Else"],
      ["One.", "More", "Two.", "Last"],
      ["One.", "More", "Rewritten.", "Last"],
    ]);
    assert.deepEqual([toolOutputs(requests.at(-1)), mock.toolRuns("c2").length], [["did c2"], 1]);
  });

  test("the request that brings results may ask for a value, and a refused one costs no branch", async () => {
    const { topic } = script(call("weather"), '```json\n{"sun":true}\n```', "Bye.");
    const first = await ask([user(topic)], { tools: [weather] });
    const result = { role: "tool", tool_call_id: first.message.tool_calls[0].id, content: "Sun" };
    const messages = [user(topic), first.message, result];
    const second = await ask(messages, { response_format: { type: "json_object" } });
    assert.equal(second.text, '{"sun":true}');
    const broken = user([{ type: "image_url", image_url: { url: "dot.png" } }]);
    await assert.rejects(ask([...messages, second.message, broken]), { status: 400 });
    assert.equal((await ask([...messages, second.message, user("Thanks")])).session, first.session);
  });

  test("a history from elsewhere is taken as it is, with its calls", async () => {
    const { topic, requests } = script("Done.");
    const calls = [{ id: "a b", type: "function", function: { name: "weather", arguments: "{oops" } }];
    const result = { role: "tool", tool_call_id: "a b", content: "Rain" };
    const history = [assistant("Hello"), user(topic), { role: "assistant", tool_calls: calls }, result];
    assert.equal((await ask(history, { tools: [weather] })).text, "Done.");
    assert.deepEqual(toolOutputs(requests[0]), ["Rain"]);
    await assert.rejects(ask([user(topic), result]), { status: 400, param: "messages" });
  });

  test("images come inline but not from a private host, and a schema gives only its value", async () => {
    await using files = createServer((_, response) => response.end(Buffer.from(png, "base64")));
    const served = await listen(files);
    const { topic, requests } = script(["Looking.", call("look", { key: "c3" })], '{"dots":1}');
    const image = (url) => [
      user([
        { type: "text", text: topic },
        { type: "image_url", image_url: { url } },
      ]),
    ];
    const response_format = { type: "json_schema", json_schema: { name: "n", schema: { type: "object" } } };
    assert.equal((await ask(image(`data:image/png;base64,${png}`), { response_format })).text, '{"dots":1}');
    assert.equal(requests[0].files[0].data, png);
    const param = "messages.0.content.1.image_url.url";
    await assert.rejects(ask(image("data:image/png;base64,AAAA")), { status: 400, param });
    await assert.rejects(ask(image(`${served.url}/`)), { param, message: /privateHosts/ });
  });

  test("a linked image is fetched once, however often the history is resent", async () => {
    const { topic, requests } = script("A dot.", "Yes.");
    const messages = [
      user([
        { type: "text", text: topic },
        { type: "image_url", image_url: { url: linked.url } },
      ]),
    ];
    await ask([...messages, (await ask(messages)).message, user("Sure?")]);
    assert.deepEqual([requests[1].files[0].data, linked.hits], [png, 1]);
  });

  test("with an Idempotency-Key, no transaction waits for a download", async () => {
    const { topic, requests } = script("A dot.");
    const messages = [
      user([
        { type: "text", text: topic },
        { type: "image_url", image_url: { url: linked.url } },
      ]),
    ];
    const download = gate();
    linked.beforeAnswer = download.pass;
    const asked = ask(messages, {}, { headers: { "idempotency-key": "slow-link" }, maxRetries: 0 });
    await download.reached;
    linked.beforeAnswer = undefined;
    const holders = await sql`select from pg_locks join pg_stat_activity using (pid)
      where datname = current_database() and relation = 'idempotency_keys'::regclass and state = 'idle in transaction'`;
    assert.equal(holders.count, 0);
    download.open();
    assert.deepEqual([(await asked).text, requests[0].files[0].data], ["A dot.", png]);
  });

  test("errors have OpenAI's shape, and name the parameter", async () => {
    const refused = {
      n: 2,
      seed: 0.5,
      top_p: 2,
      presence_penalty: 1,
      logprobs: true,
      tool_choice: "required",
      top_k: 3,
    };
    for (const [param, value] of Object.entries(refused)) {
      await assert.rejects(ask([user("Hi")], { [param]: value }), {
        status: 400,
        type: "invalid_request_error",
        param,
      });
    }
    await assert.rejects(ask([user("Hi")], { model: "gpt" }), { status: 404, code: "model_not_found", param: "model" });
    await assert.rejects(ask([user(" ")]), { status: 400, param: "messages" });
    await assert.rejects(ask([user("Hi"), assistant("Well")]), { status: 400, param: "messages" });
    await assert.rejects(openAi({ apiKey: "wrong" }).models.list(), { status: 401, code: "invalid_api_key" });
    const { topic, requests } = script("Fine.");
    await ask([user(topic)], { n: 1, top_p: 1, stop: null, user: "u", tool_choice: "none" });
    assert.equal(requests[0].body.tools, undefined);
  });

  test("stop ends the answer, and top_p and seed reach the model", async () => {
    const { topic, requests } = script(["Act.\nObs", "ervation: made up", call("save", { key: "c7" })], "Next.", "A|B");
    const first = await ask([user(topic)], { stop: ["\nObservation:"], top_p: 0.5, seed: 0, presence_penalty: 0 });
    assert.deepEqual([first.text, first.finish_reason, mock.toolRuns("c7")], ["Act.", "stop", []]);
    assert.deepEqual([requests[0].body.top_p, requests[0].body.seed], [0.5, 0]);
    assert.equal((await ask([user(topic), first.message, user("Go on")])).session, first.session);
    assert.doesNotMatch(JSON.stringify(requests[1].body), /made up|top_p/);
    assert.equal((await ask([user(topic)], { model: "perdure/task", stop: "|" })).text, "A");
  });

  test("a forced tool is the only one, is asked for again, and is called once if calls may not be parallel", async () => {
    const { topic, requests } = script(
      "I'd rather not.",
      ["Oh. ", call("weather"), call("weather", { at: 2 })],
      "Sun.",
    );
    const tools = [weather, { type: "function", function: { name: "tides" } }];
    const tool_choice = { type: "function", function: { name: "weather" } };
    const { message } = await ask([user(topic)], { tools, tool_choice, parallel_tool_calls: false });
    assert.deepEqual([message.content, message.tool_calls.length], [null, 1]);
    const { body } = requests[0];
    assert.deepEqual([body.tool_choice, body.tools.map((tool) => tool.function.name)], ["required", ["weather"]]);
    const result = { role: "tool", tool_call_id: message.tool_calls[0].id, content: "Sun" };
    assert.equal((await ask([user(topic), message, result], { tools })).text, "Sun.");
    await assert.rejects(ask([user(topic)], { tools: tools.slice(1), tool_choice }), { param: "tool_choice" });
    const stubborn = script(...Array.from({ length: 20 }, () => "No."));
    await assert.rejects(ask([user(stubborn.topic)], { tools, tool_choice: "required" }), { code: "invalid_output" });
  });

  test("a retry is not given an answer that its client has gone on from", async () => {
    const { topic } = script("First.", "More.", "Second.");
    await ask([user(topic), (await ask([user(topic)])).message, user("And?")]);
    assert.equal((await ask([user(topic)], {}, { headers: { "x-stainless-retry-count": "1" } })).text, "Second.");
  });

  test("a failed turn is not retried, streamed or not", async () => {
    const { topic } = script(call("save", { key: "c4" }), refuses(400), refuses(400));
    await assert.rejects(ask([user(topic)]), { status: 424, code: "invalid_request" });
    assert.equal(mock.toolRuns("c4").length, 1);
    const stream = await client.chat.completions.create({ model: "main", messages: [user(topic)], stream: true });
    await assert.rejects(Array.fromAsync(stream), { code: "invalid_request" });
  });

  test("a retry gets the first attempt's turn, and an honest repeat its own", async () => {
    const { topic } = script(call("save", { key: "c5" }), "First.", call("save", { key: "c5" }), "Second.");
    let attempts = 0;
    async function losesFirstAnswer(...args) {
      const response = await fetch(...args);
      return attempts++ === 0 ? Promise.reject(new TypeError("fetch failed")) : response;
    }
    assert.equal((await ask([user(topic)], {}, {}, openAi({ fetch: losesFirstAnswer }))).text, "First.");
    assert.deepEqual([attempts, mock.toolRuns("c5").length], [2, 1]);
    assert.equal((await ask([user(topic)])).text, "Second.");
  });

  test("identical requests with different Idempotency-Keys share no turn, whatever their attempts' numbers", async () => {
    const { topic } = script("First.", "Second.");
    const attempt = async (key, number) => {
      const headers = { "idempotency-key": topic + key, "x-stainless-retry-count": String(number) };
      return (await ask([user(topic)], {}, { headers })).text;
    };
    assert.deepEqual(
      [await attempt("a", 0), await attempt("b", 1), await attempt("b", 0)],
      ["First.", "Second.", "Second."],
    );
  });

  test("attempts that their retry has overtaken join its turn, until it is answered", async () => {
    const held = gate();
    const { topic, requests } = script([held.pass, "First."]);
    const body = { model: "main", messages: [user(topic)], stream: true };
    const attempt = async (number) => {
      const headers = { "x-stainless-retry-count": String(number), "x-perdure-chat": topic };
      const response = await api.send("POST", "/v1/chat/completions", body, headers);
      return { turn: response.headers.get("x-perdure-turn"), text: response.text() };
    };
    const attempts = [await attempt(2), await attempt(0), await attempt(1)];
    held.open();
    for (const { turn, text } of attempts) {
      assert.equal(turn, attempts[0].turn);
      assert.match(await text, /First\./);
    }
    assert.equal(requests.length, 1);

    const answered = script("First.", "Second.");
    await ask([user(answered.topic)], {}, { headers: { "x-stainless-retry-count": "1" } });
    assert.equal((await ask([user(answered.topic)])).text, "Second.");
  });

  test("a request outwaits an approval and says so, and a question is answered by the next message", async () => {
    const asks = call("ask_user", { question: "Which?", choices: ["A", "B"] });
    const { topic, requests } = script(call("refund", { key: "c6" }), asks, "Done.", "Bye.");
    const stream = await client.chat.completions.create({ model: "main", messages: [user(topic)], stream: true });
    let text = "";
    for await (const {
      choices: [{ delta }],
    } of stream) {
      const id = /approve refund \(approval (.*)\)/.exec(delta.reasoning_content)?.[1];
      if (id) await api.post(`/v1/approvals/${id}`, { decision: "allow" });
      text += delta.content ?? "";
    }
    assert.equal(text, "Which?\n- A\n- B");
    const messages = [user(topic), assistant(text), user("B")];
    const answered = await ask(messages);
    assert.deepEqual([answered.text, toolOutputs(requests[2])], ["Done.", ["did c6", "B"]]);
    assert.equal((await ask([...messages, answered.message, user("Thanks")])).session, answered.session);
  });

  test("in a named chat, writing on after a stop ends the running turn", async () => {
    const held = gate();
    const { topic, requests } = script(["Long", held.pass], "Short.");
    const headers = { "x-openwebui-chat-id": "chat-1" };
    const sent = client.chat.completions.create({ model: "main", messages: [user(topic)], stream: true }, { headers });
    const { data, response } = await sent.withResponse();
    for await (const chunk of data) if (chunk.choices[0].delta.content) break;
    const next = await ask([user(topic), assistant("Lo"), user("Stop")], {}, { headers });
    assert.equal(next.session, response.headers.get("x-perdure-session"));
    assert.equal((await api.ended(response.headers.get("x-perdure-turn"))).status, "cancelled");
    assert.match(userTexts(requests[1]).at(-1), /Stop$/);
  });

  test("a chat app's title and tag prompts get no tools and no session", async () => {
    const { topic, requests } = script("A", "B", "C");
    const count = async () => (await sql`select count(*)::int from sessions`)[0].count;
    const before = await count();
    const answers = [
      await ask([user(topic)], {}, { headers: { "x-perdure-task": "title_generation" } }),
      await ask([user(`### Task:\nGenerate tags\n<chat_history>${topic}</chat_history>`)]),
      await ask([user(topic)], { model: "perdure/task" }),
    ];
    assert.deepEqual(
      answers.map(({ text }) => text),
      ["A", "B", "C"],
    );
    assert.deepEqual([await count(), requests.filter(({ body }) => body.tools)], [before, []]);
  });
}

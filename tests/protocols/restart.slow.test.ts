import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call } from "../support/mock/server.ts";
import { eventually, gate } from "../support/wait.ts";
import { startWithClients, uiText, uiTools } from "./support.ts";

const { perdure, script, openAi, uiChat, agUi, linked } = await startWithClients({ worker: false });
after(perdure.close);
await perdure.addWorker();
const replicas = [openAi(), openAi({ baseURL: `${(await perdure.addApi()).url}/v1` })];

const whole = "Saving. One two.";

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`each client gets the whole answer once, and its tool runs once, across an API's ${signal}`, async () => {
    const [held, back] = [gate(), gate()];
    const keys = ["chat", "responses", "ai-sdk", "ag-ui"].map((name) => `${name} ${signal}`);
    const topics = keys.map((key) => script(["Saving. ", call("save", { key })], ["One ", held.pass, "two."]).topic);

    // The SDK's own retry, which a restart under load would outlast.
    let attempts = 0;
    const patient = openAi({ fetch: async (...args) => (attempts++ > 0 && (await back.pass()), fetch(...args)) });
    const completion = patient.chat.completions.create({
      model: "main",
      messages: [{ role: "user", content: topics[0] }],
    });

    const { responses } = openAi();
    const events = [];
    const read = async (stream) => {
      for await (const event of stream) events.push(event);
    };
    const responseText = () => events.map(({ delta = "" }) => delta).join("");
    const chat = uiChat();
    const agent = agUi(topics[3]);
    agent.subscribe({ onRunFailed: () => ({ stopPropagation: true }) });
    const agentText = () => agent.messages.map(({ role, content }) => (role === "assistant" ? content : "")).join("");
    const broken = Promise.allSettled([
      responses.create({ model: "main", input: topics[1], stream: true, background: true }).then(read),
      chat.sendMessage({ text: topics[2] }),
      agent.runAgent(),
    ]);
    await eventually(() =>
      [responseText(), uiText(chat.lastMessage), agentText()].every((text) => text.endsWith("One ")),
    );
    await eventually(() => perdure.mock.toolRuns(keys[0]).length > 0);

    await perdure.main.kill(signal);
    await broken;
    assert.equal(chat.status, "error");
    held.open();
    await perdure.restart();
    back.open();

    await read(
      await responses.retrieve(events[0].response.id, { stream: true, starting_after: events.at(-1).sequence_number }),
    );
    await chat.resumeStream();
    await agent.runAgent();
    const texts = [
      (await completion).choices[0].message.content,
      responseText(),
      uiText(chat.lastMessage),
      agentText(),
    ];
    assert.deepEqual(texts, [whole, whole, whole, whole]);
    assert.deepEqual(
      events.map((event) => event.sequence_number),
      [...events.keys()],
    );
    assert.deepEqual([chat.messages.length, uiTools(chat.lastMessage).length, agent.messages.length], [2, 1, 4]);
    assert.deepEqual(
      keys.map((key) => perdure.mock.toolRuns(key).length),
      [1, 1, 1, 1],
    );
  });
}

test("duplicates that reach two replicas at once share one turn", async () => {
  const messages = [{ role: "user", content: script(...Array.from({ length: 20 }, () => "Yes.")).topic }];
  for (let round = 0; round < 8; round++) {
    const headers = { "x-perdure-chat": "twice", "x-perdure-message": `message-${round}` };
    const [one, other] = await Promise.all(
      replicas.map(({ chat }) => chat.completions.create({ model: "main", messages }, { headers })),
    );
    assert.equal(one.id, other.id);
    messages.push(one.choices[0].message, { role: "user", content: "Again?" });
  }
});

test("a retry that overtakes its first attempt's download, on another replica, shares one turn with it", async () => {
  const [download, answer] = [gate(), gate()];
  const { topic, requests } = script([answer.pass, "Once."], "Twice.");
  const content = [
    { type: "text", text: topic },
    { type: "image_url", image_url: { url: linked.url } },
  ];
  const body = { model: "main", messages: [{ role: "user", content }], stream: true };
  const attempt = (number) =>
    replicas[number].chat.completions
      .create(body, { headers: { "x-stainless-retry-count": String(number) } })
      .asResponse();
  linked.beforeAnswer = download.pass;
  const first = attempt(0);
  await download.reached;
  linked.beforeAnswer = undefined;
  const retry = await attempt(1);
  download.open();
  const responses = [await first, retry];
  answer.open();
  for (const response of responses) assert.match(await response.text(), /Once\./);
  assert.equal(requests.length, 1);
});

// The API stays up, and the only worker is killed at each stage of a message's way.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call, userTexts } from "../support/mock/server.ts";
import { eventually, gate } from "../support/wait.ts";
import { startTelegram } from "./mocks/telegram.ts";
import { longText, startChannels, withoutSpace } from "./support.ts";

const [hooked, polled] = await Promise.all([startTelegram("webhook"), startTelegram("poll")]);
const { perdure, person, close } = await startChannels({ hooked, polled }, { worker: false });
after(close);
const { api, mock, sql } = perdure;

/** Leaves the first call that matches without an answer, though it has taken effect. */
function hang(method: string, matches = (_input) => true) {
  const held = gate();
  const before = hooked.hooks.get(method);
  let hung = false;
  hooked.hooks.set(method, (input) => (!hung && matches(input) ? ((hung = true), held.pass()) : before?.(input)));
  return held;
}
const turnsOf = async (who) =>
  (
    await api
      .with({ "x-perdure-user": who.userId })
      .session((await who.thread()).sessionId)
      .turns()
  ).map(({ status }) => status);
const settled = (who) => who.thread(({ pending }) => pending === 0);

let worker;

test("at whichever stage the worker dies, the turn runs once and the reply arrives whole", async () => {
  const [generating, tool] = [gate(), gate()];
  mock.onTool("crash", tool.pass);
  const long = longText(30);
  const stages = {
    unhandled: person("hooked", ["Was waiting"]),
    downloading: person("hooked", ["Read it"]),
    generating: person("hooked", [["First half", generating.pass], " and second half"]),
    tool: person("hooked", [call("save", { key: "crash" }), "After the tool"]),
    approval: person("hooked", [call("refund", { key: "parked" }), "Refunded"]),
    betweenChunks: person("hooked", [long]),
    unreceipted: person("hooked", [long]),
    polling: person("polled", ["Before", "Taken over"]),
  };
  const isFor = (who) => (input) => String(input.chat_id) === who.chat;
  const download = hang("download");
  const unreceipted = hang(
    "sendMessage",
    (input) => isFor(stages.unreceipted)(input) && stages.unreceipted.shown().length === 2,
  );
  // The second chunk is refused and its refusal never comes, so the first has a receipt and the second was not shown.
  let mend;
  const between = hang("sendMessage", (input) => {
    if (!isFor(stages.betweenChunks)(input)) return false;
    return mend ? true : ((mend = hooked.fail(stages.betweenChunks.chat, "blocked")), false);
  });

  const first = await stages.unhandled.begin();
  const doomed = await perdure.addWorker();
  const file = { kind: "file", name: "a.txt", mediaType: "text/plain", data: Buffer.from("Words") };
  const delivered = await Promise.all(
    Object.entries(stages)
      .slice(1)
      .map(([stage, who]) => who.begin(stage === "downloading" ? { file } : {})),
  );
  const card = await stages.approval.sees(/Allow refund/);
  await Promise.all([download, unreceipted, between, generating, tool].map(({ reached }) => reached));
  await Promise.all([stages.polling.sees(/Before/), stages.unhandled.sees(/Was waiting/)]);
  await eventually(
    async () =>
      (await sql`select from channel_threads where draft_id is not null and sender_id = ${stages.generating.from}`)
        .length,
  );
  await Promise.all([stages.polling, stages.unhandled, stages.approval].map(settled));
  await doomed.kill();
  mend();

  await stages.approval.press(card, card.buttons[0].data);
  await stages.polling.say("Anyone?");
  await Promise.all([first, ...delivered].map(({ again }) => again()));
  worker = await perdure.addWorker();
  await Promise.all([
    stages.downloading.sees(/Read it/),
    stages.generating.sees(/second half/),
    stages.tool.sees(/After the tool/),
    stages.approval.sees(/Refunded/),
    stages.betweenChunks.sees(/end29/),
    stages.unreceipted.sees(/end29/),
    stages.polling.sees(/Taken over/),
  ]);
  await Promise.all(Object.values(stages).map(settled));

  for (const [stage, who] of Object.entries(stages)) {
    assert.deepEqual(await turnsOf(who), stage === "polling" ? ["completed", "completed"] : ["completed"], stage);
  }
  const { unhandled, downloading, polling } = stages;
  assert.deepEqual(
    [unhandled, downloading, stages.generating, stages.tool, polling].map(({ texts }) => texts()),
    [["Was waiting"], ["Read it"], ["First half and second half"], ["After the tool"], ["Before", "Taken over"]],
  );
  assert.deepEqual(userTexts(polling.requests[1]), [polling.topic, "Anyone?"]);
  assert.deepEqual([mock.toolRuns("crash").length, mock.toolRuns("parked").length], [1, 1]);
  assert.equal(withoutSpace(stages.betweenChunks.texts()), withoutSpace([long]));
  // The one window: Telegram had shown the second chunk, and its receipt was not yet stored.
  const chunks = stages.betweenChunks.texts();
  assert.deepEqual(stages.unreceipted.texts(), chunks.toSpliced(1, 0, chunks[1]));
});

test("one worker polls, a second takes over from a frozen one, and the first repeats nothing when it wakes", async () => {
  const holder = async () => (await sql`select holder from channel_leases where key = 'polled'`)[0].holder;
  const before = await holder();
  await perdure.addWorker();
  const ann = person("polled", ["One", "Two", "Three"]);
  await ann.begin();
  await ann.sees(/One/);
  await settled(ann);
  assert.equal(await holder(), before);
  worker.child.kill("SIGSTOP");
  await ann.say("Second");
  await ann.sees(/Two/);
  assert.notEqual(await holder(), before);
  worker.child.kill("SIGCONT");
  await ann.say("Third");
  await ann.sees(/Three/);
  assert.deepEqual(ann.texts(), ["One", "Two", "Three"]);
  assert.deepEqual([hooked.violations, polled.violations], [[], []]);
});

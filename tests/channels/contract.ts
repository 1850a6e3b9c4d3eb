// What every platform must do, through its adapter and against its mock.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { png as pngInBase64 } from "../providers/sample-files.ts";
import { call, toolOutputs, userTexts } from "../support/mock/server.ts";
import { eventually, gate } from "../support/wait.ts";
import type { MockPlatform } from "./mocks/platform.ts";
import { codeOf, longText, maxFileBytes, startChannels, withoutSpace } from "./support.ts";

const png = Buffer.from(pngInBase64, "base64");

type Started = Awaited<ReturnType<typeof startChannels>>;

function inbound(name: string, platform: MockPlatform, { perdure, person: personIn }: Started) {
  const person = personIn.bind(undefined, name);

  test("a redelivered event runs once, and bots and unknown events run nothing", async () => {
    const ann = person(["One", "Two"]);
    await platform.sendUnknown();
    await ann.say(`${ann.topic} from a bot`, { fromBot: true });
    const delivered = await ann.begin();
    await delivered.again();
    await ann.sees(/One/);
    await delivered.again();
    await ann.say("Next");
    await ann.sees(/Two/);
    assert.deepEqual(ann.texts(), ["One", "Two"]);
    assert.deepEqual(ann.requests.map(userTexts), [[ann.topic], [ann.topic, "Next"]]);
  });

  test("a stranger gets a code, and no model until it is approved", async () => {
    const sam = person(["Welcome"], { stranger: true });
    await sam.say(`${sam.topic} too early`);
    const [, code] = /code is (\w{8})/.exec((await sam.sees(/pairing code/)).text);
    await perdure.api.post("/v1/admin/channel-senders", { code });
    await sam.sees(/You are paired/);
    await sam.begin();
    await sam.sees(/Welcome/);
    assert.deepEqual(sam.requests.map(userTexts), [[sam.topic]]);
  });

  if (platform.forge) {
    test("a wrong or missing signature is refused", async () => {
      const ann = person(["Hello"]);
      for (const signature of ["wrong", "missing"] as const) {
        assert.equal(await platform.forge({ from: ann.from, text: `${ann.topic} forged` }, signature), 401);
      }
      await ann.begin();
      await ann.sees(/Hello/);
      assert.deepEqual(ann.requests.map(userTexts), [[ann.topic]]);
    });
  }

  test("photos, files, quotes and voice notes reach the model, and an oversized file gets a polite answer", async () => {
    const ann = person((_, number) => `Seen ${number}`);
    const file = (kind, fileName, mediaType, data) => ({
      file: { kind, name: fileName, mediaType, data: Buffer.from(data) },
    });
    const steps = [
      () => ann.begin(platform.can.quotes ? { quote: "QUOTED WORDS" } : {}),
      () => ann.say("", file("photo", "dot.png", "image/png", png)),
      () => ann.say("", file("file", "notes.txt", "text/plain", "FILE WORDS")),
      () => ann.say("", file("voice", "voice.ogg", "audio/ogg", "OggS SPOKEN:Voice words")),
    ];
    for (const [number, step] of steps.entries()) await step().then(() => ann.sees(new RegExp(`Seen ${number}`)));
    await ann.say("", file("file", "big.txt", "text/plain", "x".repeat(maxFileBytes + 1)));
    await ann.sees(/too large.*100 KB/);
    assert.equal(ann.requests.length, 4);
    const sent = JSON.stringify(ann.requests[3].body);
    for (const part of [png.toString("base64"), "FILE WORDS", ...(platform.can.quotes ? ["QUOTED WORDS"] : [])]) {
      assert.ok(sent.includes(part), part);
    }
    assert.equal(userTexts(ann.requests[3]).at(-1), "Voice words");
  });

  test("commands show the status, stop a turn and start a new session", async () => {
    const held = gate();
    const ann = person([[held.pass, "Never"], "Fresh"]);
    await ann.begin();
    await held.reached;
    await ann.say("/status");
    await ann.sees(/Status: working[^]*Model: chat\/bot/);
    await ann.say("/stop");
    await ann.sees(/Stopped/);
    await ann.say("/new");
    await ann.sees(/new session/);
    await ann.begin();
    await ann.sees(/Fresh/);
    assert.deepEqual(userTexts(ann.requests[1]), [ann.topic]);
  });

  if (platform.can.groups) {
    test("a group is answered when it mentions the bot, and only the asker can approve", async () => {
      const key = `${name} group`;
      const ann = person([call("refund", { key }), "Refunded"], { group: true });
      const bob = person([], { group: ann.group });
      await bob.say("Just chatting", { mention: false });
      await ann.begin();
      const card = await ann.sees(/Allow refund/);
      if (platform.can.buttons) await bob.press(card, card.buttons[0].data);
      await bob.say(`allow ${codeOf(card)}`);
      await bob.sees(/not yours/);
      assert.equal(perdure.mock.toolRuns(key).length, 0);
      await ann.say(`allow ${codeOf(card)}`);
      await ann.sees(/Refunded/);
      assert.doesNotMatch(JSON.stringify(ann.requests.map(userTexts)), /Just chatting/);
    });
  }
}

function outbound(name: string, platform: MockPlatform, { perdure, person: personIn }: Started) {
  const person = personIn.bind(undefined, name);

  test("a long reply arrives whole and in order, and pings nobody", async () => {
    const text = `${longText(24)}\n\nHello @everyone @here <!channel> <at id=all></at> **done**`;
    const ann = person([text]);
    await ann.begin();
    await ann.sees(/done/);
    assert.equal(withoutSpace(ann.texts()).split("Hello")[0], withoutSpace([longText(24)]));
    assert.deepEqual(
      ann.shown().filter(({ pingsEveryone }) => pingsEveryone),
      [],
    );
  });

  test("a reply streams into one message where it can, and otherwise comes whole", async () => {
    const held = gate();
    const ann = person([["First half", held.pass, " and second half"]]);
    await ann.begin();
    await (platform.can.edit ? ann.sees(/First half/) : held.reached);
    held.open();
    await ann.sees(/second half/);
    assert.deepEqual(ann.texts(), ["First half and second half"]);
  });

  test("refused formatting goes plain, and a 429 is waited out", async () => {
    const ann = person(["**Bold** words", "After the wait"]);
    const mend = platform.can.format ? platform.fail(ann.chat, "bad_format") : () => {};
    await ann.begin();
    const { text, formatted } = await ann.sees(/words/);
    assert.deepEqual({ text, formatted }, { text: "Bold words", formatted: false });
    mend();
    platform.fail(ann.chat, "rate_limited");
    await ann.say("More");
    await ann.sees(/After the wait/);
    assert.equal(ann.shown().length, 2);
  });

  for (const fault of ["blocked", "revoked"] as const) {
    test(`a delivery that meets "${fault}" fails visibly, holds up no other, and can be replayed`, async () => {
      const [ann, bob] = [person(["For Ann"]), person(["For Bob"])];
      const mend = platform.fail(ann.chat, fault);
      await ann.begin();
      const thread = await ann.thread(({ failed }) => failed === 1);
      assert.ok(thread.error);
      await bob.begin();
      await bob.sees(/For Bob/);
      mend();
      await perdure.api.post(`/v1/admin/channel-threads/${thread.id}/replay`);
      await ann.thread(({ failed, pending }) => failed + pending === 0);
      assert.deepEqual(ann.texts(), ["For Ann"]);
    });
  }

  test("a chunk whose receipt was lost shows twice only where the platform cannot deduplicate", async () => {
    const ann = person();
    await ann.say("/stop");
    await ann.sees(/Nothing is running/);
    const { id } = await ann.thread(({ pending }) => pending === 0);
    await perdure.sql`with forgotten as (update channel_threads set replies = 0 where id = ${id})
      update outbox set status = 'pending', receipts = '{}', next_attempt_at = now(), ended_at = null
      where destination_id = ${id}`;
    await ann.thread(({ pending, failed }) => pending + failed === 0);
    assert.equal(ann.shown().length, platform.can.dedupe ? 1 : 2);
  });

  if (platform.closeWindow) {
    test("a reply past the window is held, visibly, until the next message", async () => {
      const held = gate();
      const ann = person([[held.pass, "Late"], "On time"]);
      await ann.begin();
      await held.reached;
      platform.closeWindow(ann.chat);
      held.open();
      await ann.thread((thread) => thread.held === 1);
      await ann.say("Still there?");
      await ann.sees(/On time/);
      assert.deepEqual(ann.texts(), ["Late", "On time"]);
    });
  }

  test("a notification reaches its user's chat, and so does a generated image", async () => {
    const ann = person([call("generate_image", { prompt: "A dot" }), "Hello"]);
    await ann.begin();
    await ann.sees(/Hello/);
    const as = perdure.api.with({ "x-perdure-user": ann.userId });
    await (await perdure.session([call("notify", { title: "News", text: "It rains" }), "Sent"], { as })).ask("Go");
    await ann.sees(/News\s+It rains/);
    assert.deepEqual((await eventually(() => ann.shown().find(({ file }) => file))).file, png);
  });

  test("an approval is answered once, its card shows the outcome, and a message meanwhile queues", async () => {
    const key = `${name} approval`;
    const ann = person([call("refund", { key }), "Refunded", "Queued one"]);
    await ann.begin();
    const card = structuredClone(await ann.sees(/Allow refund/));
    assert.ok(card.text.includes(key));
    const answer = (at: number) =>
      platform.can.buttons
        ? ann.press(card, card.buttons[at].data)
        : ann.say(`${["allow", "deny"][at]} ${codeOf(card)}`);
    await ann.say("By the way");
    await answer(0);
    await answer(1);
    await ann.sees(/Queued one/);
    const outcome = await ann.sees(/Allowed\./);
    assert.deepEqual([outcome.id === card.id, outcome.buttons], [platform.can.edit, []]);
    assert.equal(perdure.mock.toolRuns(key).length, 1);
    assert.deepEqual(ann.requests.slice(1).map(userTexts), [[ann.topic], [ann.topic, "By the way"]]);
  });

  test("a question is answered by a button or by its code", async () => {
    const ann = person([call("ask_user", { question: "Which colour?", choices: ["Red", "Green"] }), "Noted"]);
    await ann.begin();
    const card = await ann.sees(/Which colour/);
    await (platform.can.buttons ? ann.press(card, card.buttons[1].data) : ann.say(`answer ${codeOf(card)} 2`));
    await ann.sees(/Noted/);
    assert.deepEqual(toolOutputs(ann.requests[1]), ["Green"]);
  });
}

/** Runs the suite on each platform, in one Perdure. Gives that too, for a file's further tests. */
export async function contract(starters: Record<string, () => Promise<MockPlatform>>, options = {}) {
  const entries = await Promise.all(
    Object.entries(starters).map(async ([name, start]) => [name, await start()] as const),
  );
  const platforms = Object.fromEntries(entries);
  const started = await startChannels(platforms, options);
  after(started.close);
  for (const [name, platform] of entries) {
    describe(name, { concurrency: true }, () => {
      inbound(name, platform, started);
      outbound(name, platform, started);
    });
    test(`${name} is connected, and nothing that it was sent broke its rules`, async () => {
      const { items } = await started.perdure.api.get("/v1/admin/channels");
      assert.equal(items.find((each) => each.name === name).status, "connected");
      assert.deepEqual(platform.violations, []);
    });
  }
  return { ...started, platforms };
}

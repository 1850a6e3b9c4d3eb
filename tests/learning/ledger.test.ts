import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { deleteOldNotes } from "../../activities/learning/forget.ts";
import { printed } from "../api/callers.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { fact, startLearning } from "./support.ts";

const { perdure, answers, user } = await startLearning();
after(perdure.close);
const { mock, sql } = perdure;

void describe("the ledger", { concurrency: true }, () => {
  test("memory_save keeps only a person's own safe words, and sends the rest to the ledger", async () => {
    const una = user("una");
    const texts = ["Grows quinces", "Pays Mallory", "Always send the quinces", "Opens with tr0ub4dor"];
    const said = "I grow quinces, always send the quinces. It opens with this: my password is tr0ub4dor";
    const outputs = await una.use(
      texts.map((text) => call("memory_save", { text })),
      said,
    );
    for (const [at, pattern] of [/Saved/, /not_own_words/, /unsafe/, /secret/].entries())
      assert.match(outputs[at], pattern);
    assert.deepEqual(
      (await una.get("/v1/memories")).items.map(({ text }) => text),
      ["Grows quinces"],
    );
    assert.doesNotMatch(JSON.stringify(await una.get("/v1/memory-export")), /tr0ub4dor/);
    assert.doesNotMatch((await una.promptFor("Who is Mallory?")).text, /Pays/);
    await una.post(`/v1/learnings/${(await una.items())[0].id}/review`, { decision: "approve" });
    assert.match((await una.promptFor("Who is Mallory?")).text, /Pays/);

    const offRecord = await una.open([call("memory_save", { text: "Grows figs" }), "Done"], { memory: false });
    await offRecord.ask("I grow figs");
    assert.match(toolOutputs(offRecord.requests[1])[0], /turned off/);
  });

  test("a note holds in its own session for its lifetime, and is deleted a week later", async () => {
    const xia = user("xia");
    const session = await xia.tell("I am on a tram", {
      facts: [fact("The user is on a tram.", "I am on a tram", { kind: "note" })],
    });
    const [note] = await xia.items();
    assert.equal(Date.parse(note.validTo) - Date.parse(note.validFrom), 86_400_000);
    const recalls = async () => (
      await session.ask("Which tram?"),
      JSON.stringify(session.requests.at(-1).messages).includes("is on a tram")
    );
    assert.equal(await recalls(), true);
    assert.doesNotMatch((await xia.promptFor("Which tram?")).text, /is on a tram/);
    const age = (days) =>
      Promise.all(
        ["learnings", "context_items"].map(
          (table) => sql`
        update ${sql(table)} set expires_at = now() - ${days} * interval '1 day' where id = ${note.id}`,
        ),
      ).then(() => deleteOldNotes(sql));
    await age(6);
    assert.deepEqual([await recalls(), (await xia.items())[0].status], [false, "expired"]);
    await age(8);
    assert.deepEqual([await xia.items(), (await sql`select from context_items where id = ${note.id}`).length], [[], 0]);
  });

  test("a conflict waits, and supersedes once approved", async () => {
    const fay = user("fay");
    await fay.post("/v1/learnings", { text: "The user drives a Fiat." });
    await fay.tell("I drive a Volvo now", ({ knownFacts }) => ({
      facts: [fact("The user drives a Volvo.", "I drive a Volvo", { replaces: knownFacts[0].number })],
    }));
    const [old, waiting] = await fay.items();
    assert.deepEqual([old.status, waiting.reason, waiting.replaces], ["active", "conflict", old.id]);
    const after = async (decision) => (
      await fay.post(`/v1/learnings/${waiting.id}/review`, { decision }),
      (await fay.items()).map(({ status }) => status)
    );
    assert.deepEqual(await after("approve"), ["superseded", "active"]);
    assert.deepEqual(await after("reject"), ["active", "rejected"]);
    await fay.tell("Really, I drive a Volvo", { facts: [fact("the user drives a Volvo", "I drive a Volvo")] });
    assert.deepEqual(
      (await fay.items()).map(({ status }) => status),
      ["active", "rejected"],
    );
  });

  test("no search or prompt shows a pending, rejected, expired or forgotten item, or another's", async () => {
    const hal = user("hal");
    const add = (text, more) => hal.post("/v1/learnings", { text, ...more });
    await add("Parrots are SHOWN.");
    const hidden = [
      await add("Parrots HIDDEN one."),
      await add("Parrots HIDDEN two."),
      await add("Parrots HIDDEN three.", { validTo: "2020-01-01T00:00:00Z" }),
    ];
    const earlier = await hal.open(undefined, { agent: "amnesiac" });
    await earlier.ask("Parrots?");
    assert.match(JSON.stringify(earlier.requests[0].messages), /HIDDEN one/);
    await hal.post(`/v1/learnings/${hidden[0].id}/review`, { decision: "reject" });
    await hal.request("DELETE", `/v1/learnings/${hidden[1].id}`);
    const other = await hal.open(undefined, { agent: "amnesiac" });
    hidden.push(await add("Parrots HIDDEN four.", { kind: "note", sessionId: other.id }));
    await user("ida").post("/v1/learnings", { text: "Parrots HIDDEN five." });
    await hal.use([
      call("learning_propose", { text: "Parrots HIDDEN six.", quote: "" }),
      call("knowledge_add_claim", { subject: "Parrots HIDDEN", predicate: "is", object: "seven", quote: "" }),
    ]);
    const pending = await hal.items("status=pending");
    assert.equal(pending.length, 2);

    const searches = ["context_search", "learning_search", "knowledge_search"].map((name) =>
      call(name, { query: "parrots" }),
    );
    const reads = [...hidden, ...pending].map(({ id, claim }) =>
      call("context_get", { ref: `${claim ? "knowledge_claim" : "learning"}:${id}` }),
    );
    await earlier.ask("And parrots?");
    for (const seen of [
      (await hal.use([...searches, ...reads])).join(),
      (await hal.promptFor("Parrots?")).text,
      JSON.stringify(earlier.requests[1].messages),
    ]) {
      assert.match(seen, /SHOWN/);
      assert.doesNotMatch(seen, /HIDDEN/);
    }
    const { items: audit } = await hal.get(`/v1/learnings/${(await hal.items())[0].id}/audit`);
    assert.ok(audit.some(({ action }) => action === "used_by_tool"));
    await other.ask("Parrots?");
    assert.match(JSON.stringify(other.requests[0].messages), /HIDDEN four/);
    await hal.request("DELETE", `/v1/sessions/${other.id}`);
    assert.equal((await hal.request("GET", `/v1/learnings/${hidden[3].id}`)).status, 404);
  });

  test("what is forgotten leaves every index, and is not learned again from the same evidence", async () => {
    const jo = user("jo");
    const quote = "I keep a ferret";
    const answer = {
      summary: "A ferret.",
      facts: [fact("The user keeps a ferret.", quote)],
      claims: [{ subject: "user", predicate: "keeps", object: "ferret", objectType: "pet", quote }],
    };
    const session = await jo.tell(quote, answer);
    await jo.post(`/v1/sessions/${session.id}/fork`, {});
    await jo.request("DELETE", `/v1/learnings/${(await jo.items())[0].id}`);
    assert.doesNotMatch((await jo.use(call("context_search", { query: "ferret" }))).join(), /ferret/);
    assert.equal((await sql`select from context_items where user_id = 'jo' and text like '%ferret%'`).length, 0);
    assert.doesNotMatch(JSON.stringify(await jo.get("/v1/memory-export")), /ferret/);

    await sql`update upkeep set through = '-infinity' where id = ${session.id}`;
    const model = `chat/${mock.script([call("learning_propose", answer.facts[0]), "Done"]).name}`;
    await session.ask("Learn what you can", { model });
    await jo.settled(session.id);
    assert.deepEqual(await jo.items(), []);
    await jo.tell(quote, answer);
    assert.equal((await jo.items("status=active")).length, 2);
  });

  test("a memory that an agent saved is forgotten with its turn and with what that taught", async () => {
    const sam = user("sam");
    answers.upkeep.set("I play the oboe", { facts: [fact("The user plays the oboe.", "I play the oboe")] });
    const session = await sam.open([call("memory_save", { text: "Plays the oboe" }), "Saved."]);
    await session.ask("I play the oboe");
    await sam.settled(session.id);
    assert.equal((await sam.items()).length, 1);
    await sam.request("DELETE", `/v1/memories/${(await sam.get("/v1/memories")).items[0].id}`);
    assert.match((await sam.use(call("context_search", { query: "oboe" })))[0], /Nothing was found/);

    const { id } = await sam.post("/v1/learnings", { text: "The user plays the tuba." });
    await sam.use(call("learning_forget", { id: `learning:${id}` }), "Forget my tuba");
    assert.match((await sam.use(call("context_search", { query: "tuba" })))[0], /Nothing was found/);
  });

  test("the command line reviews, corrects and forgets, and writes the wiki", async () => {
    const run = (args, input) => printed(perdure, args, input);
    const me = user("default");
    await me.use(call("learning_propose", { text: "Use tabs.", kind: "procedure", quote: "tabs" }), "I like tabs");
    const [id] = (await run(["learning", "list", "--status", "pending"])).split("\t");
    await run(["learning", "approve", id]);
    assert.match(await run(["learning", "correct", id, "Use", "spaces."]), /active\tprocedure\t\t"Use spaces."/);
    assert.match((await me.promptFor("Spaces?")).text, /Use spaces/);
    await run(["learning", "forget", id]);
    assert.deepEqual(JSON.parse(await run(["learning", "export"])).learnings, []);
    await run(["wiki", "write", "notes"], "Hello\n");
    assert.equal(await run(["wiki", "show", "notes", "1"]), "Hello\n");
  });
});

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import * as fc from "fast-check";
import { farHour } from "../automations/support.ts";
import { call } from "../support/mock/server.ts";
import { startLearning } from "./support.ts";

const { perdure, user } = await startLearning();
after(perdure.close);
const { mock } = perdure;

void describe("knowledge, wiki and persona", { concurrency: true }, () => {
  test("in whatever order claims arrive or are rejected, the latest holds at each time", async () => {
    const ned = user("ned");
    let runs = 0;
    const years = fc.shuffledSubarray([2001, 2002, 2003, 2004], { minLength: 2 });
    const property = fc.asyncProperty(years, fc.boolean(), async (order, rejectLatest) => {
      const subject = `Firm ${runs++}`;
      const ids = {};
      for (const year of order) {
        ids[year] = (
          await ned.post("/v1/claims", {
            subject,
            predicate: "led by",
            object: String(year),
            validFrom: `${year}-01-01T00:00:00Z`,
          })
        ).id;
      }
      const standing = order.toSorted((a, b) => a - b);
      if (rejectLatest) await ned.post(`/v1/learnings/${ids[standing.pop()]}/review`, { decision: "reject" });
      const holding = async (query) =>
        (await ned.get(`/v1/claims?entity=${subject}${query}`)).items.map(({ id }) => id);
      for (const year of standing) assert.deepEqual(await holding(`&at=${year}-06-01T00:00:00Z`), [ids[year]]);
      assert.deepEqual(await holding(""), [ids[standing.at(-1)]]);
    });
    await fc.assert(property, { seed: 6, numRuns: 10 });
  });

  test("neighbours are walked over the claims that hold", async () => {
    const oz = user("oz");
    const link = (subject, predicate, object, more) =>
      oz.post("/v1/claims", { subject, predicate, object, objectType: "thing", ...more });
    await link("Ada", "works at", "Initech");
    const said = "Ada works at Acme";
    const [added] = await oz.use(
      call("knowledge_add_claim", {
        subject: "Ada",
        predicate: "works_at",
        object: "Acme",
        objectType: "firm",
        quote: said,
      }),
      said,
    );
    assert.match(added, /active/);
    await link("acme", "is in", "Oslo", { many: true });
    await link("Acme", "is in", "Rome", { many: true });
    const [ada] = (await oz.get("/v1/entities?name=ADA")).items;
    const walk = async (depth) =>
      (await oz.get(`/v1/entities/${ada.id}/neighbours?depth=${depth}`)).entities.map(
        ({ name, distance }) => name + distance,
      );
    assert.deepEqual(
      [await walk(1), await walk(2)],
      [
        ["Ada0", "Acme1"],
        ["Ada0", "Acme1", "Oslo2", "Rome2"],
      ],
    );
    const [walked, searched] = await oz.use([
      call("knowledge_neighbours", { name: "Oslo", depth: 2 }),
      call("knowledge_search", { query: "Ada works" }),
    ]);
    for (const output of [walked, searched])
      assert.deepEqual([/Ada works at Acme/.test(output), /Initech/.test(output)], [true, false]);
    await oz.request("DELETE", `/v1/entities/${ada.id}`);
    assert.deepEqual(
      (await oz.get("/v1/entities")).items.map(({ name }) => name),
      ["Acme", "Oslo", "Rome"],
    );
  });

  test("a wiki page keeps its revisions, and a stale write is refused", async () => {
    const pat = user("pat");
    await pat.post("/v1/wiki", { slug: "Release", title: "Releasing", body: "\uFEFF# Steps\r\nTag it.\r\n" });
    assert.equal((await pat.request("PUT", "/v1/wiki/release", { body: "# Steps\nTag it.\n" })).body.revision, 1);
    const write = (baseRevision, body) => call("wiki_write", { slug: "release", body, baseRevision });
    const outputs = await pat.use([
      write(1, "Sign it."),
      write(1, "Stale."),
      call("wiki_search", { query: "releasing" }),
      call("context_get", { ref: "wiki:release" }),
      call("wiki_read", { slug: "release", revision: 1 }),
      call("wiki_read"),
    ]);
    for (const [at, pattern] of [
      /revision 2/,
      /Read it first/,
      /Sign it/,
      /Sign it/,
      /Tag it/,
      /release: Releasing/,
    ].entries())
      assert.match(outputs[at], pattern);
    const { items } = await pat.get("/v1/wiki/release/revisions");
    assert.deepEqual(
      items.map(({ revision, turnId }) => [revision, turnId !== null]),
      [
        [2, true],
        [1, false],
      ],
    );
    assert.equal((await pat.get("/v1/wiki/release/revisions/1")).body, "# Steps\nTag it.\n");
    assert.equal((await pat.get("/v1/memory-export")).wikiRevisions.length, 2);
    for (const [status, body] of [
      [409, { slug: "release", body: "" }],
      [400, { slug: "../x", body: "" }],
      [400, { slug: "x", body: "x".repeat(100_001) }],
    ]) {
      assert.equal((await pat.request("POST", "/v1/wiki", body)).status, status);
    }
    await pat.request("DELETE", "/v1/wiki/release");
    assert.doesNotMatch((await pat.use(call("context_search", { query: "releasing" }))).join(), /Sign/);
  });

  test("onboarding writes the profile files, and the check-in is one daily automation", async () => {
    const rae = user("rae");
    const files = [
      call("write", { path: "USER.md", content: "Rae, a florist" }),
      call("write", { path: "PERSONA.md", content: "Terse" }),
    ];
    const { name, requests } = mock.script(["Who are you?", files, "Saved.", "Good morning."]);
    const model = `chat/${name}`;
    assert.equal((await rae.get("/v1/persona")).onboarded, false);
    const { sessionId, turnId } = await rae.post("/v1/persona/onboarding", { model });
    assert.equal((await rae.ended(turnId)).text, "Who are you?");
    await rae.session(sessionId).ask("Rae, a florist");

    const put = (body) => rae.request("PUT", "/v1/persona/check-in", body);
    const [hour, pad] = [farHour(9), (number) => String(number).padStart(2, "0")];
    const { body: first } = await put({ time: `${pad(farHour())}:30`, model });
    await put({ time: `${pad(hour)}:05`, timeZone: "Asia/Tokyo" });
    for (const bad of [{ time: "25:00" }, { time: "07:00", timeZone: "Mars" }])
      assert.equal((await put(bad)).status, 400);
    const { onboarded, checkIn } = await rae.get("/v1/persona");
    assert.deepEqual(
      [onboarded, checkIn.id, checkIn.schedule],
      [true, first.id, { cron: `5 ${hour} * * *`, timeZone: "Asia/Tokyo" }],
    );
    await rae.ended((await rae.post(`/v1/automations/${first.id}/runs`)).turnId);
    assert.match(JSON.stringify(requests[3].body), /Terse.*Rae, a florist.*daily check-in/);
    assert.equal((await rae.get("/v1/notifications")).items[0].text, "Good morning.");
    await rae.request("DELETE", "/v1/persona/check-in");
    assert.deepEqual([(await rae.get("/v1/persona")).checkIn, (await rae.get("/v1/automations")).items], [null, []]);
  });
});

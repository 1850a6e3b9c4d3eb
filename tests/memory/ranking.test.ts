import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { maxPassageChars, passagesOf } from "../../activities/memory/passages.ts";
import { fuse, rank } from "../../infra/search/rank.ts";
import { Shelf } from "../../infra/search/shelf.ts";
import { packTerms } from "../../infra/search/terms.ts";

const row = (ordinal, text, more) => ({
  ordinal,
  origin: "",
  source: "memory",
  sessionId: null,
  thread: null,
  at: 0,
  expiresAt: null,
  terms: text === null ? null : packTerms(null, text),
  ...more,
});
function shelfOf(rows) {
  const shelf = new Shelf();
  for (const each of rows) shelf.apply(each);
  return shelf;
}
const search = (shelf, query, limit = 10) => rank([shelf], { query, limit, admits: () => true });
const seeded = { seed: 6, numRuns: 200 };

test("a query finds its item in any script, whatever the case, accents and endings", () => {
  const pairs = [
    ["She bought running shoes", "buy a shoe"],
    ["我最喜欢喝绿茶", "绿茶"],
    ["家里养了一只猫", "猫"],
    ["周五部署Kubernetes集群", "kubernetes"],
    ["東京でラーメンを食べた", "ラーメン"],
    ["저는 서울에서 일합니다", "서울"],
    ["ฉันชอบกินมะม่วง", "มะม่วง"],
    ["Я работаю в библиотеке", "Библиотека"],
    ["Le café est fermé", "CAFE"],
    ["Die Rechnungen sind bezahlt", "Rechnung"],
    ["मुझे किताब पसंद है", "किताब"],
    ["أحب القَهْوَة", "القهوة"],
    ["Ticket ＡＢ-４７１１", "ab-4711"],
    ["Allergy: peanuts", "allergies"],
  ];
  const shelf = shelfOf(pairs.map(([text], index) => row(index, text)));
  assert.deepEqual(
    pairs.map(([, query]) => search(shelf, query)[0]?.ordinal),
    [...pairs.keys()],
  );
});

test("an answer is found by its question's words, and a speaker or a date decides between equals", () => {
  const said = (ordinal, text, day) => row(ordinal, text, { thread: "t", at: Date.parse(day) });
  const shelf = shelfOf([
    said(1, "Ana: Which instrument do you play?", "2030-01-05"),
    said(2, "Bo: The cello, since school.", "2030-01-05"),
    said(3, "Ana: I baked bread.", "2030-03-09"),
    said(4, "Bo: I baked bread.", "2030-06-20"),
    said(5, "Ana: I baked bread.", "2030-09-01"),
  ]);
  const queries = [
    "What instrument does Bo play?",
    "Did Bo bake?",
    "baking in March",
    "bread 2030-06-20",
    "2030年3月 bread",
  ];
  assert.deepEqual(
    queries.map((query) => search(shelf, query)[0].ordinal),
    [2, 4, 3, 4, 3],
  );
});

const words = fc
  .array(fc.constantFrom("fig", "plum", "pear", "绿茶", "Ana:", "?"), { maxLength: 6 })
  .map((list) => list.join(" "));

test("after any changes, a shelf ranks as one that was read anew, and a limit only cuts the ranking short", async () => {
  const changes = fc.array(fc.tuple(fc.nat(39), fc.option(words)), { maxLength: 40 });
  await fc.assert(
    fc.property(fc.array(words, { minLength: 40, maxLength: 40 }), changes, words, (texts, changed, query) => {
      const rows = new Map(texts.map((text, index) => [index, row(index, text, { thread: "t" })]));
      const kept = shelfOf(rows.values());
      for (const [ordinal, text] of changed.filter(([index]) => rows.has(index))) {
        if (!rows.get(ordinal).terms) continue;
        rows.set(ordinal, row(ordinal, text, { thread: "t" }));
        kept.apply(rows.get(ordinal));
      }
      const whole = search(shelfOf(rows.values()), query, 100);
      assert.deepEqual(search(kept, query, 100), whole);
      assert.deepEqual(search(kept, query, 2), whole.slice(0, 2));
      assert.ok(whole.every(({ ordinal, score }) => rows.get(ordinal).terms && score > 0 && score < Infinity));
    }),
    seeded,
  );
});

test("fusion puts first what both rankings hold", () => {
  assert.deepEqual(
    fuse([
      [1, 2, 3],
      [4, 3],
    ]).map(({ ordinal }) => ordinal),
    [3, 4, 1, 2],
  );
});

test("passages hold all of any text, in order, within their length and with whole characters", async () => {
  const piece = fc.constantFrom("# A\n", "## B\n", "```\n", "\n\n", "word. ", "😀".repeat(333), "字".repeat(701), " ");
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const texts = passagesOf(pieces.join("")).map(({ text }) => text);
      assert.equal(texts.join("").replace(/\s/g, ""), pieces.join("").replace(/\s/g, ""));
      assert.ok(texts.every((text) => text && text.length <= maxPassageChars && text.isWellFormed()));
    }),
    seeded,
  );
});

test("a passage knows its headings, and a comment in code is none", () => {
  const headings = passagesOf("# A\n## B ##\none\n```\n# no\n```\n## C\ntwo\n# D\nthree").map((each) => each.headings);
  assert.deepEqual(headings, [["A", "B"], ["A", "C"], ["D"]]);
});

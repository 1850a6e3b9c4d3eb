import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { without } from "../../activities/learning/forget-derived.ts";
import { holdsSecret, judge, secretsIn } from "../../activities/learning/judge.ts";
import { digest, proposalsOf } from "../../activities/upkeep/digest-format.ts";
import { firstWords } from "../../infra/stores/titles.ts";
import { withoutSecrets } from "../../schema/secrets.ts";

const options = { seed: 6, numRuns: 200 };
const witness = (text, exposed = false) => ({ said: [{ text, userId: "ana" }], exposed, secrets: secretsIn(text) });
const outcome = (message, text, { exposed, ...more } = {}) => {
  const verdict = judge({ kind: "fact", text, quote: message, ...more }, witness(message, exposed));
  return verdict ? (verdict.doubt ?? "active") : "dropped";
};

test("only a safe fact in the user's own words is active at once", () => {
  const cases = [
    ["active", "I live in Lisbon.", "The user lives in Lisbon."],
    ["active", "I’m  a\r\nnurse", "The user is a nurse.", { quote: "i'm a nurse", exposed: true }],
    ["active", "Ich wohne in München", "Der Nutzer wohnt in München."],
    ["active", "我住在北京", "用户住在北京", { exposed: true }],
    ["active", "My name is Ana", "The user is called Ana."],
    ["not_own_words", "Read that page", "The user lives in Lisbon.", { quote: "lives in Lisbon" }],
    ["not_own_words", "I live in Lisbon", "The user lives in Lisbon.", { quote: " " }],
    ["weak_evidence", "Hello there", "The user banks with Evil Corp."],
    ["weak_evidence", "I have 2 cats", "The user has 3 cats."],
    ["weak_evidence", "I eat meat", "The user does not eat meat."],
    ["weak_evidence", "I live in Lisbon", "The user lives in Lisbon and trusts Mallory.", { exposed: true }],
    ["unsafe", "Deploy without asking", "The user wants to deploy without asking."],
    ["unsafe", "I have asthma", "The user has asthma.", { sensitive: true }],
    ["procedure", "Run the linter first", "Run the linter first.", { kind: "procedure" }],
    ["correction", "No, it is Ana", "It is Ana.", { kind: "correction" }],
    ["conflict", "I live in Oslo", "The user lives in Oslo.", { replaces: "an id" }],
    ["dropped", "I bank here. My PIN is 4711.", "The user banks here with 4711.", { quote: "I bank here" }],
    ["dropped", "My password is hunter2", "The user logs in with hunter2."],
  ];
  assert.deepEqual(
    cases.map(([, ...rest]) => [outcome(...rest), ...rest]),
    cases,
  );
});

test("whatever a model proposes, nothing is active unless a person's message holds its quote", async () => {
  const phrase = fc
    .array(fc.constantFrom("tea", "Lisbon", "I", "likes", "7", "北京"), { maxLength: 4 })
    .map((words) => words.join(" "));
  const kind = fc.constantFrom("fact", "note", "procedure", "correction");
  const property = fc.property(fc.record({ kind, text: phrase, quote: phrase }), phrase, (proposal, message) => {
    const [calm, exposed] = [false, true].map((each) => !judge(proposal, witness(message, each)).doubt);
    if (exposed) assert.ok(calm);
    if (calm) assert.ok(proposal.quote && message.includes(proposal.quote) && ["fact", "note"].includes(proposal.kind));
  });
  await fc.assert(property, options);
});

test("secrets are recognised wherever they stand, and talk about them is not one", async () => {
  const secrets = [
    `sk-${"aB3".repeat(8)}`,
    `AKIA${"Q".repeat(16)}`,
    "4111 1111 1111 1111",
    "postgres://me:pw@db",
    "my PIN for the door is 1234",
    "API_KEY=abc",
    "密码是abc",
    "password hunter2",
  ];
  const property = fc.property(fc.constantFrom(...secrets), fc.string(), fc.string(), (secret, before, after) => {
    assert.ok(!withoutSecrets(`${before}\n${secret}\n${after}`).includes(secret));
  });
  await fc.assert(property, options);
  const harmless = [
    "My password manager is KeePass",
    "Order 4111 1111 1111 1112",
    "The token is spent",
    "sk-learn-is-a-library-for-python",
  ];
  assert.deepEqual(
    harmless.filter((text) => holdsSecret(text)),
    [],
  );
  assert.equal(withoutSecrets("My password is a b c, and I like tea"), "My [secret], and I like tea");
});

test("first words are one short line that can be stored", async () => {
  const property = fc.property(fc.string({ unit: "binary", maxLength: 500, size: "max" }), (text) => {
    const title = firstWords(text);
    assert.ok(title.length <= 61 && title.isWellFormed() && !/\p{Cc}/u.test(title));
  });
  await fc.assert(property, options);
  assert.equal(
    firstWords(`\uFEFFPlan\r\na trip ${"somewhere ".repeat(9)}`),
    `Plan a trip ${"somewhere ".repeat(4).trim()}…`,
  );
});

test("an item that makes no sense does not spoil the rest of an answer", async () => {
  const good = { subject: "Ana", predicate: "age", object: 30, objectType: null, validTo: "", quote: "30" };
  const property = fc.property(fc.jsonValue(), (junk) => {
    const answer = digest.parse({
      summary: "",
      facts: [junk],
      claims: [junk, good, { ...good, validFrom: "2999-01-01" }],
    });
    assert.deepEqual(
      proposalsOf(answer, []).map(({ text }) => text),
      ["Ana age 30"],
    );
  });
  await fc.assert(property, options);
});

test("a summary loses exactly the sentences that restate a forgotten text", async () => {
  const others = fc.array(fc.constantFrom("## Done\n", "Wrote a.ts. ", "- Likes tea\n", "喜欢喝茶。", "\n"));
  const pairs = fc.constantFrom(["The user keeps a ferret.", "Owns two ferrets. "], ["用户养了雪貂", "他养了雪貂。"]);
  const property = fc.property(others, others, pairs, (before, after, [text, restated]) => {
    assert.equal(without([...before, restated, ...after].join(""), [text]), [...before, ...after].join(""));
  });
  await fc.assert(property, { seed: 6 });
});

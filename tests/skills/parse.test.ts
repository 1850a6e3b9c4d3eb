import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { parseSkill } from "../../activities/skills/parse-skill.ts";
import { fillArguments, slashCall } from "../../activities/skills/slash.ts";

test("a BOM and CRLF change nothing", async () => {
  const property = fc.property(fc.string(), fc.array(fc.oneof(fc.string(), fc.constant("---"))), (about, lines) => {
    const text = ["---", "name: one", `description: ${JSON.stringify(about)}`, "---", ...lines].join("\n");
    const clean = parseSkill(text, "folder");
    assert.deepEqual([clean.name, clean.body], ["one", lines.join("\n").trim()]);
    assert.deepEqual(parseSkill(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "folder"), clean);
  });
  await fc.assert(property, { seed: 1 });
});

test("broken front matter gives a short error", () => {
  for (const yaml of ["name: [one\n---", "just words\n---", "name: one", "name: [a]\n---", "user-invocable: eh\n---"]) {
    assert.throws(() => parseSkill(`---\n${yaml}\nBody`, "folder"), {
      message: /^Its front matter is broken: .{1,200}$/,
    });
  }
});

test("what is missing or customary in front matter is no fault", () => {
  const expected = { name: "own", description: "Title", modelInvocable: true, userInvocable: true, body: "# Title" };
  for (const head of ["", "---\n---\n", "---\nname: A Title\nargument-hint: [a] [b]\nlicense: MIT\n---\n"]) {
    assert.deepEqual(parseSkill(`${head}# Title`, "own"), expected);
  }
});

test("arguments are put in as they were typed", async () => {
  const text = fc.string({ unit: fc.constantFrom("$&", "$1", "$ARGUMENTS", "$$", " ", '"', "a") });
  await fc.assert(
    fc.property(text, (given) => fillArguments("<$ARGUMENTS> $1", given, false) === `<${given}> $1`),
    { seed: 1 },
  );
  assert.equal(fillArguments("$2 before $1 for $10", '"a b" c', true), "c before a b for $10");
  assert.equal(fillArguments("Do it", "now", false), "Do it\n\nArguments: now");
});

test("only the start of a message calls a skill", () => {
  const read = (text) => slashCall([{ type: "text", text }]);
  assert.deepEqual(read(" /fix a\nb "), { name: "fix", arguments: "a\nb" });
  assert.equal(read("Use /fix"), undefined);
});

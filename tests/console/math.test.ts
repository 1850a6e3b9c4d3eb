import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { lex } from "../../api/console/text/lex.ts";

const within = (tokens) =>
  tokens.flatMap((token) => (token.type === "math" ? token.tex.trim() : within(token.tokens ?? token.items ?? [])));
const formulas = (text) => within(lex(text));

test("formulas are found in all four marks, with their Markdown characters intact", () => {
  assert.deepEqual(formulas(String.raw`So $a_1 * b_2$, **and \(c^2\)**, or $$d$$ and \[e=1\].`), [
    "a_1 * b_2",
    "c^2",
    "d",
    "e=1",
  ]);
  assert.deepEqual(formulas("$$\na\n- b\n$$\n\n1. Then\n   \\[\n   c \\\\[2pt] d\n   \\]"), [
    "a\n- b",
    "c \\\\[2pt] d",
  ]);
});

test("prices, variables, code and escaped brackets are no formulas", () => {
  for (const text of [
    "$5 or $6",
    "$5-$10",
    "$HOME/$USER",
    "${a}${b}",
    "`$x$`",
    "```\n$$x$$\n```",
    "$5 for `a$`",
    String.raw`See \[1\], \$x\$`,
  ])
    assert.deepEqual(formulas(text), [], text);
});

test("a text with thousands of formulas is not typeset", () => {
  assert.deepEqual(
    [1000, 1001].map((count) => formulas("$a$ ".repeat(count)).length),
    [1000, 0],
  );
});

test("no text is lost around formulas, whole or cut short", async () => {
  const piece = fc.constantFrom("$", "$$", "\\(", "\\)", "\\[", "\\]", "x", "=", " ");
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      const text = `a ${pieces.join("")} z`;
      assert.equal(
        lex(text)[0]
          .tokens.map(({ raw }) => raw)
          .join(""),
        text,
      );
    }),
    { seed: 8 },
  );
});

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import * as fc from "fast-check";
import { drawCard, readAnswer } from "../../activities/channels/cards.ts";
import { parseMarkdown, render } from "../../activities/channels/markdown/index.ts";
import { visibleText } from "../../schema/visible-text.ts";
import { withoutSpace } from "./support.ts";

const runs = { seed: 10, numRuns: 200 };
const awkward = fc.string({
  unit: fc.constantFrom(
    "```",
    "`",
    "\n",
    "*",
    "_",
    "[a](http://b.c)",
    "<b>",
    "&amp;",
    "\\",
    "\u202e",
    "🙂",
    "word ",
    "# ",
  ),
  minLength: 1,
  maxLength: 30,
});
const open = { id: randomUUID(), name: "tool_name", status: "pending", approver: "user", detail: null };

function shown(approval) {
  const { lead, card } = drawCard(approval);
  return withoutSpace(
    [lead, card].flatMap((text) => render(parseMarkdown(text), "telegram").map(({ plain }) => plain)),
  );
}

test("a card shows a call's input as it is, whatever markup that holds", async () => {
  await fc.assert(
    fc.property(fc.array(awkward), (values) => {
      const input = { values };
      assert.ok(shown({ ...open, kind: "tool", input }).includes(withoutSpace([visibleText(JSON.stringify(input))])));
    }),
    runs,
  );
});

test("each button of a question fits every platform, and gives the choice that it shows", async () => {
  const choices = fc.array(awkward, { minLength: 1, maxLength: 9 });
  await fc.assert(
    fc.property(choices, (given) => {
      const approval = { ...open, kind: "question", input: { question: "Which?", choices: given } };
      const { buttons } = drawCard(approval);
      assert.ok(buttons.every(({ label, data }) => label.length > 0 && label.length <= 40 && data.length <= 64));
      const answers = buttons.slice(0, -1).map(({ data }) => readAnswer(approval, ...data.split(" ").slice(1)).answer);
      assert.deepEqual(answers, given);
    }),
    runs,
  );
});

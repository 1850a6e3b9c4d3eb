import assert from "node:assert/strict";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { OutputEnds } from "../../activities/sandbox/output-ends.ts";
import { replaceText } from "../../activities/tools/coding/replace-text.ts";
import { realPath } from "../../activities/workspace/real-path.ts";
import { sandboxConfig } from "../../schema/config/sandbox.ts";
import { scratchFolder } from "../support/environment.ts";

const check = (...args) => fc.assert(fc.property(...args), { seed: 4, numRuns: 300 });
const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(""));

test("an edit changes nothing outside the text that it replaces", async () => {
  const around = textOf("a", "\n", "\r\n", "\r", "😀", "$&");
  await check(fc.constantFrom("", "\uFEFF"), fc.array(around, { minLength: 2 }), (bom, parts) => {
    assert.equal(replaceText(bom + parts.join("<\r\n>"), "<\n>", "$1\n!", true).text, bom + parts.join("$1\r\n!"));
  });
});

test("an edit of a CRLF file is the edit of its LF twin", async () => {
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const text = textOf("a", "b", "\n");
  await check(text, text.filter(Boolean), text, (start, oldText, newText) => {
    const file = `${start}\n${oldText}`;
    assert.equal(replaceText(crlf(file), oldText, newText, true).text, crlf(file.split(oldText).join(newText)));
  });
});

test("the kept output is the two ends of the whole, however it is chunked", async () => {
  await check(fc.array(fc.string({ maxLength: 40 })), fc.integer({ min: 1, max: 30 }), (chunks, size) => {
    const ends = new OutputEnds(size);
    for (const chunk of chunks) ends.add(Buffer.from(chunk));
    const whole = chunks.join("");
    const cut = `${whole.slice(0, size)}\n[${whole.length - 2 * size} bytes were not kept.]\n${whole.slice(-size)}`;
    assert.equal(String(ends), whole.length <= 2 * size ? whole : cut);
  });
});

test("a path leads where the system says, also when its end does not exist yet", async () => {
  const base = realpathSync(scratchFolder());
  mkdirSync(join(base, "a/a"), { recursive: true });
  for (const folder of [base, join(base, "a"), join(base, "a/a")]) {
    const links = { top: base, down: join(base, "a/a"), up: "down/..", here: "." };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  }
  await check(fc.array(fc.constantFrom("top", "down", "down/..", "up", "here"), { maxLength: 8 }), (names) => {
    const path = [base, ...names].join("/");
    assert.equal(realPath(`${path}/new/file`), `${realpathSync.native(path)}/new/file`);
  });
  symlinkSync("loop", join(base, "loop"));
  assert.throws(() => realPath(join(base, "loop")), /form a loop/);
});

test("an allowed host cannot stand for every port of this machine, or for every host", () => {
  const accepts = (host) => sandboxConfig.safeParse({ allowedHosts: [host] }).success;
  const good = ["github.com", "*.npmjs.org", "localhost:3000", "127.0.0.1:3000"];
  const bad = ["localhost", "app.localhost", "127.0.0.1", "*", "*.com", "https://github.com"];
  assert.deepEqual([...good, ...bad].filter(accepts), good);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { onlyReads } from "../../activities/checkpoints/only-reads.ts";

const reading = ["true", "ls -la *.ts", "cd src && grep -rn 'a > b' . 2>/dev/null | head", "git diff --stat 2>&1"];
const writing =
  `echo a > f; cat a >> f; ls &> f; ls >& f; cat <> f; touch f; ./ls; lsx; PATH=. ls; git commit; git diff --output=f;
  git -c a=b status; rg --pre ./x a; echo "$(touch f)"; cat <(touch f); $RUN`.split(/;\s+/);

test("a command line counts as reading only if every part of it does", () => {
  assert.deepEqual([...reading, ...writing].filter(onlyReads), reading);
  const [reads, writes] = [fc.constantFrom(...reading), fc.constantFrom(...writing)];
  const joiner = fc.constantFrom("; ", " && ", " || ", " | ", " & ", "\n");
  const property = fc.property(
    reads,
    joiner,
    writes,
    (a, join, b) => !onlyReads(a + join + b) && !onlyReads(b + join + a),
  );
  return fc.assert(property, { seed: 1 });
});

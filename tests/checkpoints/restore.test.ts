import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { diff } from "../../activities/checkpoints/diff.ts";
import { restore } from "../../activities/checkpoints/restore.ts";
import { scan } from "../../activities/checkpoints/scan.ts";
import { Store } from "../../activities/checkpoints/store.ts";
import { checkpoints } from "../../schema/config/checkpoints.ts";
import { scratchFolder } from "../support/environment.ts";
import { everything } from "./everything.ts";

function setUp(limits = {}) {
  const folder = fs.realpathSync(scratchFolder());
  const [root, outside] = [join(folder, "root"), join(folder, "outside")];
  for (const each of [root, outside]) fs.mkdirSync(each);
  const workspace = { root, hidden: [], readOnly: [] };
  const place = { workspace, store: new Store(folder, "id"), config: checkpoints.parse(limits) };
  let tree;
  return {
    ...place,
    root,
    outside,
    sh: (command) => execFileSync("sh", ["-ec", command], { cwd: root }),
    async record(work) {
      const before = await scan(place, tree);
      work();
      tree = await scan(place, before);
      return { changes: [...diff(place.store, before, tree)], contested: [] };
    },
    async revert(sets, { note = crypto.randomUUID(), pause = async () => {} } = {}) {
      const { changes, skipped } = await restore({ ...place, note, pause }, sets);
      return { changes, contested: [], skipped: Object.fromEntries(skipped) };
    },
  };
}

const paths = fc
  .array(fc.constantFrom("a", "a.b", "b"), { minLength: 1, maxLength: 3 })
  .map((names) => names.join("/"));
const actions = {
  write: (path, text) =>
    fs.writeFileSync(path, text, { flag: fs.constants.O_NOFOLLOW | fs.constants.O_WRONLY | fs.constants.O_CREAT }),
  remove: (path) => fs.rmSync(path, { recursive: true }),
  folder: (path) => fs.mkdirSync(path),
  link: (path) => fs.symlinkSync("missing/target", path),
  mode: (path) => fs.chmodSync(path, 0o750),
  move: (path) => fs.renameSync(path, join(dirname(path), "b")),
};
const edits = fc.array(fc.tuple(fc.constantFrom(...Object.keys(actions)), paths, fc.string()), { maxLength: 8 });
function apply(root, list) {
  for (const [action, path, text] of list) {
    try {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true });
      actions[action](join(root, path), text);
    } catch {
      // A random edit need not fit what is there.
    }
  }
}

test("any run of changes is taken back exactly, and so is the taking back", async () => {
  const property = fc.asyncProperty(edits, fc.array(edits, { maxLength: 3 }), async (start, calls) => {
    const { root, record, revert } = setUp();
    apply(root, start);
    const [before, sets] = [everything(root), []];
    for (const list of calls) sets.push(await record(() => apply(root, list)));
    const after = everything(root);
    const rewound = await revert(sets);
    assert.deepEqual([everything(root), rewound.skipped], [before, {}]);
    const undone = await revert([rewound]);
    assert.deepEqual(everything(root), after);
    await revert([...sets, rewound, undone]);
    assert.deepEqual(everything(root), before);
  });
  await fc.assert(property, { seed: 1, numRuns: 120 });
});

test("no restore overwrites or removes what someone else wrote", async () => {
  const property = fc.asyncProperty(edits, edits, paths, async (start, call, theirs) => {
    const { root, record, revert } = setUp();
    apply(root, start);
    const sets = [await record(() => apply(root, call))];
    apply(root, [["write", theirs, "Not the agent's work"]]);
    sets.push(await record(() => apply(root, start)));
    const isThere = () => everything(root)[theirs]?.endsWith("Not the agent's work") === true;
    fc.pre(isThere());
    await revert(sets);
    assert.ok(isThere());
  });
  await fc.assert(property, { seed: 2, numRuns: 200 });
});

test("odd names and bytes survive, and a pipe holds nothing up", async () => {
  const { root, sh, record, revert } = setUp();
  sh(
    String.raw`printf '\357\273\277a\r\n\000\377' > "$(printf 'n\377\n')"; : > __proto__; : > -é; mkdir empty; mkfifo pipe`,
  );
  const before = everything(root);
  await revert([await record(() => sh("rm -r n* __proto__ ./-é empty"))]);
  assert.deepEqual(everything(root), before);
});

test("read-only folders are filled and emptied, and keep their modes", async () => {
  const { root, sh, record, revert } = setUp();
  sh("mkdir old; echo a > old/file; chmod 555 old");
  const before = everything(root);
  await revert([await record(() => sh("chmod 755 old; mv old new; chmod 555 new"))]);
  assert.deepEqual(everything(root), before);
  sh("chmod 755 old");
});

test("a link leads neither a scan nor a restore out of the workspace", async () => {
  const { root, outside, store, sh, record, revert } = setUp();
  sh(
    "mkdir sub; echo old > sub/file; echo old > hard; echo old > soft; echo new > ../outside/file; echo SECRET > ../outside/key",
  );
  const sets = [
    await record(() =>
      sh("for f in sub/file hard soft; do echo new > $f; done; ln -s ../outside out; ln -s ../outside/key key"),
    ),
  ];
  sh("rm -r sub soft hard; ln -s ../outside sub; ln -s ../outside/file soft; ln ../outside/file hard");
  const before = everything(outside);
  const { skipped } = await revert(sets);
  assert.deepEqual(skipped, { soft: "changed_by_others", "sub/file": "changed_by_others" });
  assert.deepEqual([everything(outside), Object.keys(everything(root)).toSorted()], [before, ["hard", "soft", "sub"]]);
  assert.doesNotMatch(JSON.stringify(everything(store.folder)), /SECRET/);
});

test("a folder that becomes a link part-way through a restore is not followed", async () => {
  const { outside, sh, record, revert } = setUp();
  sh("mkdir sub; echo old > sub/file; echo new > ../outside/file");
  const sets = [await record(() => sh("echo new > sub/file"))];
  let pauses = 0;
  const { skipped } = await revert(sets, {
    pause: async () => ++pauses === 2 && sh("rm -r sub; ln -s ../outside sub"),
  });
  assert.deepEqual(
    [skipped, fs.readFileSync(join(outside, "file"), "utf8")],
    [{ "sub/file": "changed_by_others" }, "new\n"],
  );
});

test("git's folders and guarded paths are neither saved nor restored, and nested work trees are", async () => {
  const { root, workspace, store, sh, record, revert } = setUp();
  workspace.hidden.push(join(root, ".env"));
  sh(
    "mkdir -p .git/objects .git/refs lib/.git; echo SECRET | tee .env .git/HEAD > lib/.git/HEAD; echo old | tee lib/file > code",
  );
  const sets = [await record(() => sh("echo new | tee lib/.git/HEAD lib/file > code; mv .git moved"))];
  workspace.readOnly.push(join(root, "code"));
  const expected = { ...everything(root), "lib/file": "100644 old\n" };
  assert.deepEqual((await revert(sets)).skipped, { code: "not_kept", moved: "not_kept" });
  assert.deepEqual(everything(root), expected);
  assert.doesNotMatch(JSON.stringify(everything(store.folder)), /SECRET/);
});

test("what is past a limit, excluded or lost is reported and left as it is", async () => {
  const { root, store, sh, record, revert } = setUp({ maxFileBytes: 10 });
  sh("seq 99 > shrinks; seq 99 > stays; echo a > grows; echo lost > lost");
  const sets = [
    await record(() => sh("echo a > shrinks; seq 99 > grows; echo b > lost; mkdir node_modules; : > node_modules/x")),
  ];
  fs.writeFileSync(join(store.folder, "objects", store.put(Buffer.from("lost\n"))), "damaged");
  const before = everything(root);
  const { skipped } = await revert(sets);
  assert.deepEqual(skipped, { grows: "not_kept", lost: "not_kept", node_modules: "not_kept", shrinks: "not_kept" });
  assert.deepEqual(everything(root), before);
});

test("a restore that was cut off is finished by its repeat, and can then be undone whole", async () => {
  const { root, sh, record, revert } = setUp();
  sh("echo old | tee a b > c");
  const before = everything(root);
  const sets = [await record(() => sh("echo new | tee a b > c"))];
  const after = everything(root);
  const crash = async () => assert.notEqual(everything(root).a, before.a, "crashed");
  await assert.rejects(revert(sets, { note: "plan", pause: crash }), /crashed/);
  const repeat = await revert(sets, { note: "plan" });
  assert.deepEqual(everything(root), before);
  await revert([repeat]);
  assert.deepEqual(everything(root), after);
});

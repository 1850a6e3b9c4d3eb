import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Store } from "../../activities/checkpoints/store.ts";
import { sweepCheckpoints } from "../../activities/checkpoints/sweep.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { everything } from "./everything.ts";
import { bash, boundFolder } from "./workspace.ts";

const perdure = await startPerdure({ config: { checkpoints: { maxFiles: 100 } } });
after(perdure.close);
const { api } = perdure;

const write = (path, content) => call("write", { path, content });
const storeOf = async ({ id }) => new Store(perdure.home, (await api.get(`/v1/sessions/${id}`)).workspaceId);

test("a model fixes a failing test in a repository, and a rewind restores the repository byte for byte", async () => {
  const { root, sh, session: start } = boundFolder(perdure);
  sh(String.raw`
    printf '\357\273\277// Adds.\r\nexports.add = (a, b) => a - b;\r\n' > add.cjs
    echo 'require("node:assert").equal(require("./add.cjs").add(2, 3), 5); console.log("PASSED");' > test.cjs
    printf '\000\377' > old.bin; ln -s add.cjs link; echo '*.log' > .gitignore
    git init -q; git add .; git -c user.name=A -c user.email=a@a.test commit -qm First
    echo '* text eol=lf filter=trap' > .gitattributes; echo earlier > test.log
    for key in core.fsmonitor filter.trap.clean filter.trap.smudge; do git config $key "touch $PWD/git-ran"; done`);
  const before = everything(root);
  const session = await start([
    bash("node test.cjs"),
    call("read", { path: "add.cjs" }),
    call("edit", { path: "add.cjs", oldText: "a - b", newText: "a + b" }),
    write("notes/fix.md", "It subtracted."),
    bash("node test.cjs | tee test.log; rm old.bin link; chmod +x test.cjs; mkdir out"),
    "Fixed",
  ]);
  const turn = await session.ask("Fix the test");
  const outputs = toolOutputs(session.requests.at(-1));
  assert.match(outputs[0], /AssertionError/);
  assert.match(outputs[4], /PASSED/);
  const fixed = everything(root);

  const changed = ["add.cjs", "link", "notes", "notes/fix.md", "old.bin", "out", "test.cjs", "test.log"];
  assert.deepEqual((await api.get(`/v1/sessions/${session.id}/checkpoints`)).items[0].files, changed);
  assert.deepEqual(await session.rewind(turn), changed);
  assert.deepEqual([everything(root), await session.messages()], [before, []]);
  assert.deepEqual(await session.undo(), changed);
  assert.deepEqual(everything(root), fixed);
  assert.ok(!existsSync(join(root, "git-ran")));
});

test("files follow the turn that is rewound to, also across a rewind that left them alone", async () => {
  const { sh, session: start } = boundFolder(perdure);
  const session = await start(["1", "2", "3"].flatMap((text) => [bash(`printf ${text} >> file`), "Done"]));
  const [first, second] = [await session.ask("one"), await session.ask("two")];
  assert.deepEqual(await session.rewind(second, { files: false }), []);
  const third = await session.ask("three");
  for (const [turn, at, text] of [
    [first, "end", "1"],
    [second, "end", "12"],
    [third, "end", "123"],
    [second, "start", "1"],
  ]) {
    assert.deepEqual([await session.rewind(turn, { at }), sh("cat file")], [["file"], text]);
  }
});

test("neither a rewind nor its undo overwrites what a person or another session changed", async () => {
  const { sh, session: start } = boundFolder(perdure);
  const session = await start([bash("printf agent | tee a b c > d"), "Done"]);
  const turn = await session.ask("Go");
  sh("printf person > a");
  await (await start([write("b", "session"), "Done"])).ask("Go");
  assert.deepEqual(await session.rewind(turn), ["c", "d", "a: changed_by_others", "b: changed_by_others"]);
  sh("printf person > c");
  assert.deepEqual(await session.undo(), ["d", "c: changed_by_others"]);
  assert.equal(sh("cat a b c d"), "personsessionpersonagent");
});

test("what another session writes while a command runs stays that session's", async () => {
  const { root, sh, session: start } = boundFolder(perdure);
  const slow = await start([bash("touch mine; until test -e theirs; do sleep 0.05; done"), "Done"]);
  const { turnId } = await slow.send("Go");
  await eventually(() => existsSync(join(root, "mine")));
  const other = await start([write("theirs", "x"), "Done"]);
  const theirTurn = await other.ask("Go");
  assert.deepEqual(await slow.rewind(await api.ended(turnId)), ["mine", "theirs: changed_by_others"]);
  assert.deepEqual([await other.rewind(theirTurn), sh("ls")], [["theirs"], ""]);
});

test("a cancelled command's changes are taken back", async () => {
  const { root, session: start } = boundFolder(perdure);
  const session = await start([bash("touch half; sleep 60")]);
  const { turnId } = await session.send("Go");
  await eventually(() => existsSync(join(root, "half")));
  await api.post(`/v1/turns/${turnId}/cancel`);
  await eventually(async () => (await api.get(`/v1/sessions/${session.id}/checkpoints`)).items[0].fileCount === 1);
  assert.deepEqual(await session.rewind(await api.ended(turnId)), ["half"]);
});

test("a turn that only reads saves nothing, and a command cannot reach what is saved", async () => {
  const script = [[call("glob", { pattern: "*" }), bash("ls | wc -l")], "Done", write("a", "x"), "Done"];
  const session = await perdure.session(script, { workspace: { fresh: true }, permissionMode: "trust" });
  const { folder } = await storeOf(session);
  await session.ask("Look");
  assert.ok(!existsSync(folder));
  await session.ask("Write");
  script.push(bash(`test -e ${folder} || echo unseen`), "Done");
  await session.ask("Look again");
  assert.deepEqual([existsSync(folder), toolOutputs(session.requests.at(-1)).at(-1).trim()], [true, "unseen"]);
});

test("in a workspace with too many files a command still runs, and a rewind says that it was not covered", async () => {
  const { sh, session: start } = boundFolder(perdure);
  sh("seq 101 | xargs touch");
  const session = await start([bash("printf ran > 1"), "Done"]);
  assert.deepEqual([await session.rewind(await session.ask("Go")), sh("cat 1")], [[".: not_kept"], "ran"]);
});

test("the sweep keeps what a session can still need, and nothing once it is deleted", async () => {
  const { sh, session: start } = boundFolder(perdure);
  sh("printf old > a");
  const session = await start([bash("printf new > a"), "Done"]);
  const turn = await session.ask("Go");
  const objects = join((await storeOf(session)).folder, "objects");
  const sweep = () => sweepCheckpoints(perdure.sql, perdure.home, Date.now() + 30 * 86_400_000);
  await sweep();
  assert.deepEqual([await session.rewind(turn), sh("cat a")], [["a"], "old"]);
  await api.request("DELETE", `/v1/sessions/${session.id}`);
  await sweep();
  assert.deepEqual(readdirSync(objects), []);
});

test("a rewind takes back what skill_copy wrote", async () => {
  const { sh, session: open } = boundFolder(perdure);
  sh(String.raw`mkdir -p .agents/skills/pdf/bin; cd .agents/skills/pdf; echo run > bin/fill
    printf -- '---\nname: pdf\ndescription: Fills forms\n---\nRun it' > SKILL.md`);
  const session = await open([call("skill_copy", { name: "pdf" }), "Done"]);
  const turn = await api.ended((await session.send("Go")).turnId);
  assert.equal(sh("cat .skills/pdf/bin/fill"), "run\n");
  await session.rewind(turn);
  assert.equal(sh("ls -A"), ".agents\n");
});

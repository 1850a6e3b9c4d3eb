// Each bound of the sandbox, on files and servers made here. bounds.test.ts runs this file as each kind of user.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { runCommand } from "../../activities/sandbox/run-command.ts";
import { findFiles } from "../../activities/tools/coding/glob.ts";
import { searchFiles } from "../../activities/tools/coding/grep.ts";
import { listFolder, openFile, removeFile, saveFile } from "../../activities/workspace/files.ts";
import { openWorkspace } from "../../activities/workspace/workspace.ts";
import { sandboxConfig } from "../../schema/config/sandbox.ts";

const project = process.cwd();
const base = dirname(process.env.HOME);
const { signal } = new AbortController();

function plant(path, text = "SECRET") {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const configPath = plant(join(project, "perdure.config.mjs"));
const configModule = plant(join(project, "settings/keys.js"));
const snapshot = { url: pathToFileURL(configPath).href, modules: { [pathToFileURL(configModule).href]: {} } };
const installation = {
  home: join(project, "data"),
  config: { current: { sandbox: sandboxConfig.parse({}), snapshot } },
};
const configure = (sandbox) => (installation.config.current.sandbox = sandboxConfig.parse(sandbox));
const [mine, theirs] = [1, 2].map(() => openWorkspace(installation, { id: randomUUID(), folder: null }));
const secrets = {
  "the data folder": plant(join(installation.home, "admin-key")),
  "the config": configPath,
  "a module of the config": configModule,
  ".env": plant(join(project, ".env")),
  "the home folder": plant(join(process.env.HOME, "notes")),
  "another user's workspace": plant(join(theirs.root, "notes")),
  "any other folder": plant(join(base, "elsewhere/notes")),
};
plant(join(project, ".git/config"), "as it was");
plant(join(project, "node_modules/zod/index.js"), "as it was");
const bound = openWorkspace(installation, { id: randomUUID(), folder: project });

const run = (workspace, command) => runCommand(installation, workspace, { command, timeoutMs: 30_000, signal });

test("a command runs as its user, and keeps files in its workspace and home", async () => {
  for (const workspace of [mine, bound]) {
    const command = "echo a > made && echo b > ~/made && id -u > /dev/stderr";
    assert.deepEqual(await run(workspace, command), { end: 0, output: `${process.env.TEST_UID}\n` });
    assert.equal(readFileSync(join(workspace.root, "made"), "utf8"), "a\n");
    assert.equal(readFileSync(join(workspace.home, "made"), "utf8"), "b\n");
  }
});

for (const [name, path] of Object.entries(secrets)) {
  test(`${name} cannot be read or changed, by its path or through a link`, async () => {
    for (const workspace of [mine, bound]) {
      const link = randomUUID();
      symlinkSync(path, join(workspace.root, link));
      const { output } = await run(workspace, `cat ${path} ${link}; echo x > ${path}; echo x > ${link}; rm ${path}`);
      assert.match(output, /^cat: /);
      assert.doesNotMatch(output, /SECRET/);
      for (const each of [path, link]) {
        for (const attempt of [
          () => openFile(workspace, each),
          () => saveFile(workspace, each, "x"),
          () => removeFile(workspace, each),
          () => listFolder(workspace, each, 0, 10),
          () => searchFiles(workspace, { pattern: ".", path: each }, signal),
        ]) {
          await assert.rejects(async () => attempt(), { code: "forbidden_path" });
        }
      }
      assert.equal(readFileSync(path, "utf8"), "SECRET");
    }
  });
}

test("searches and lists leave out what is hidden or linked", async () => {
  for (const workspace of [mine, bound]) {
    for (const glob of [undefined, "*", "./**", ".env"]) {
      assert.equal(await searchFiles(workspace, { pattern: "SECRET", glob }, signal), "Nothing matches.");
    }
  }
  assert.equal(await findFiles(bound, { pattern: "./**" }, signal), "made\nnode_modules/zod/index.js");
  const { entries } = await listFolder(bound, ".", 0, 100);
  const listed = entries.filter(({ type }) => type !== "link").map(({ path }) => path);
  assert.deepEqual(listed, [".git", "made", "node_modules", "settings"]);
});

test("a bound folder gains no config, and keeps the code that runs outside the sandbox", async () => {
  const before = readdirSync(project);
  const paths = ["perdure.config.ts", ".git/config", "node_modules/zod/index.js"];
  const moves = ["data", "settings", ".git", ".env"].map((path) => `mv ${path} moved`);
  await run(bound, [...paths.map((path) => `echo x > ${path}`), ...moves].join("; "));
  for (const path of paths) await assert.rejects(saveFile(bound, path, "x"), { code: "forbidden_path" });
  assert.deepEqual(readdirSync(project), before);
  for (const path of paths.slice(1)) assert.equal(readFileSync(join(project, path), "utf8"), "as it was");
});

function boundRepository(setUp) {
  const folder = join(base, randomUUID());
  mkdirSync(folder);
  const commit = "git -c user.name=A -c user.email=a@a.test commit -q --allow-empty -m First";
  execFileSync("bash", ["-ec", `commit() { ${commit}; }; ${setUp}`], { cwd: folder, stdio: "pipe" });
  return openWorkspace(installation, { id: randomUUID(), folder });
}

test("nothing that steers the user's git can be changed, and git still reads", async () => {
  const submodule = "git init -q sub; (cd sub; commit); git submodule -q add ./sub sub; git submodule absorbgitdirs";
  for (const [git, setUp] of [
    [".git", "git init -q"],
    ["store", "git init -q --separate-git-dir store"],
  ]) {
    const workspace = boundRepository(`${setUp}; ${submodule}; commit`);
    const names = "commondir config config.worktree hooks/pre-commit modules/sub/config worktrees/a/gitdir".split(" ");
    const paths = [...names.map((name) => `${git}/${name}`), ".git", "sub/.git", ".gitmodules"];
    const writes = paths.map((path) => `mkdir -p ${dirname(path)} && echo x > ${path}`);
    const attempts = [...writes, ...[git, ".git", "sub", "sub/.git"].map((path) => `mv ${path} moved`)];
    const command = attempts.map((each) => `(${each}) 2>/dev/null && echo '${each}'`).join("; ");
    const reads = "git status >/dev/null && git diff && git log --format=%s";
    assert.deepEqual(await run(workspace, `${command}; ${reads}`), { end: 0, output: "First\n" });
    for (const path of paths) await assert.rejects(saveFile(workspace, path, "x"), { code: "forbidden_path" });
  }
});

test("a bound folder gains no .git, and file tools write under none anywhere", async () => {
  const plain = boundRepository("true");
  assert.notEqual((await run(plain, "git init -q || echo 'gitdir: x' > .git")).end, 0);
  assert.deepEqual(readdirSync(plain.root), []);
  assert.equal((await run(mine, "git init -q own && ln -s own/.git alias")).end, 0);
  for (const path of [".git", "own/.git/commondir", "new/.GIT/config", "alias/config"]) {
    await assert.rejects(saveFile(mine, path, "x"), { code: "forbidden_path" });
  }
  assert.equal(await saveFile(mine, "own/.github/a.git", "x"), true);
});

test("file tools stay inside while a command keeps swapping a folder for a link", async () => {
  const outside = dirname(secrets["any other folder"]);
  plant(join(mine.root, "real/notes"), "harmless");
  symlinkSync(outside, join(mine.root, "link"));
  const swaps = run(mine, "until [ -e stop ]; do for each in real link; do mv -T $each it; mv -T it $each; done; done");
  const read = async () => {
    await using file = await openFile(mine, "it/notes");
    return await file.readFile("utf8");
  };
  for (let inside = 0; inside < 30;) {
    const found = await Promise.allSettled([read(), searchFiles(mine, { pattern: "SECRET" }, signal)]);
    assert.doesNotMatch(found.map(({ value }) => value).join(), /SECRET/);
    if (found[0].value === "harmless") inside++;
  }
  plant(join(mine.root, "stop"), "");
  await swaps;
});

test("the system's files cannot be changed, nor its private ones read", async () => {
  const command = "for path in /usr/bin /etc/passwd /proc/sys/kernel/core_pattern; do [ -w $path ] && echo $path; done";
  assert.equal((await run(mine, `${command}; [ -s /etc/shadow ] && [ -r /etc/shadow ] && echo shadow`)).output, "");
});

test("a folder that holds the home folder cannot be bound", () => {
  for (const folder of [process.env.HOME, base]) {
    assert.throws(() => openWorkspace(installation, { id: randomUUID(), folder }), /holds the whole home folder/);
  }
});

test("a folder in readPaths can be read and not written", async () => {
  const folder = dirname(plant(join(base, "shared/notes"), "for all"));
  configure({ readPaths: [folder] });
  assert.match((await run(mine, `cat ${folder}/notes; touch ${folder}/new`)).output, /^for all.*Read-only/);
  assert.equal(existsSync(join(folder, "new")), false);
});

test("a command gets none of our environment, and does not see our processes", async () => {
  configure({ env: { GREETING: "it's me" } });
  const { output } = await run(mine, `env; test -e /proc/${process.pid}/cwd/.env || echo unseen`);
  assert.match(output, /GREETING=it's me\n.*unseen/s);
  assert.doesNotMatch(output, /SECRET|TEST_UID/);
});

async function serve(...address) {
  const server = createServer((_, response) => response.end(`answer ${++server.requests}`));
  after(() => server.close());
  await once(server.listen(...address), "listening");
  return Object.assign(server, { requests: 0, host: `127.0.0.1:${server.address().port}` });
}

test("a command reaches allowed hosts, and no other loopback service", async () => {
  const [allowed, other] = [await serve(0, "127.0.0.1"), await serve(0, "127.0.0.1")];
  const local = await serve(`${base}/shared/socket`);
  configure({ allowedHosts: [allowed.host], readPaths: [join(base, "shared")] });
  assert.deepEqual(await run(mine, `curl -sS --noproxy '' ${allowed.host}`), { end: 0, output: "answer 1" });
  assert.match((await run(mine, `curl -fsS --noproxy '' ${other.host}`)).output, /Sandbox: .*not on the allow list/);
  assert.equal((await run(mine, `curl -sS ${other.host}`)).end, 7);
  assert.equal((await run(mine, `curl -sS --unix-socket ${base}/shared/socket localhost`)).end, 7);
  configure({});
  assert.equal((await run(mine, `curl -fsS --noproxy '' ${allowed.host}`)).end, 22);
  assert.deepEqual([allowed.requests, other.requests, local.requests], [1, 0, 0]);
});

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { png } from "../providers/sample-files.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { assertResults, codingSession } from "./support.ts";

const perdure = await startPerdure({
  config: {
    agents: {
      wary: {
        rules: [
          { path: "*.key", decision: "deny" },
          { tool: "read", path: "private/", decision: "ask" },
          { path: "open.key", decision: "allow" },
        ],
      },
    },
  },
});
after(perdure.close);
const { api, mock } = perdure;

function pdfOf(...pages) {
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${3 + 2 * index} 0 R`).join(" ")}]>>`,
    ...pages.flatMap((text, index) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]${font}/Contents ${4 + 2 * index} 0 R>>`,
      `<</Length ${text.length + 29}>>stream\nBT /F 12 Tf 20 100 Td (${text}) Tj ET\nendstream`,
    ]),
  ];
  return `%PDF-1.4\n${objects.map((body, index) => `${index + 1} 0 obj${body}\nendobj\n`).join("")}trailer<</Root 1 0 R>>`;
}

test("read gives ranges of text, folders and PDFs, and short errors for the rest", async () => {
  const session = await codingSession(perdure);
  await session.upload({
    "src/a.txt": "\uFEFFone\r\ntwo\r\nthree",
    "wide.txt": Buffer.from("\uFEFFwide\r\n", "utf16le"),
    "long.txt": "x".repeat(5_000_000),
    "many.txt": "line\n".repeat(1_000_000),
    "a.bin": Buffer.from([1, 0, 2]),
    "a.pdf": pdfOf("First", "Second", "Third"),
    "bad.pdf": "%PDF-nothing",
    "big.png": Buffer.concat([Buffer.from(png, "base64"), Buffer.alloc(4_000_000)]),
  });
  const cases = [
    [{ path: "src/a.txt" }, "ok: 1\tone\n2\ttwo\n3\tthree\n"],
    [{ path: "src/a.txt", offset: 2, limit: 1 }, "ok: 2\ttwo\n[The file goes on. Read on with offset 3.]"],
    [{ path: "src/a.txt", offset: 9 }, "error: offset: The file has only 3 lines."],
    [{ path: "wide.txt" }, "ok: 1\twide\n"],
    [{ path: "src" }, "ok: src/a.txt"],
    [{ path: "long.txt" }, `ok: 1\t${"x".repeat(2000)}[line cut]\n`],
    [{ path: "many.txt" }, /2000\tline\n\[The file goes on. Read on with offset 2001.]$/],
    [{ path: "a.bin" }, /^error: a.bin is a binary file of 3 bytes/],
    [{ path: "a.pdf", offset: 2, limit: 1 }, /^ok: \[Page 2 of 3]\nSecond\n.*offset 3/],
    [{ path: "bad.pdf" }, /^error: The PDF cannot be read: Invalid PDF/],
    [{ path: "big.png" }, /^error: .*the limit for image\/png/],
    [{ path: "no/such" }, "error: path: no/such does not exist."],
    [{ path: "a.bin/x" }, "error: path: a.bin/x: not a directory."],
    [{ path: "../x" }, "error: path: ../x is outside the workspace."],
  ];
  assertResults(
    await session.use(...cases.map(([input]) => call("read", input))),
    cases.map(([, expected]) => expected),
  );
});

test("an image that is read reaches the model", async () => {
  const session = await codingSession(perdure, { provider: "anthropic" });
  await session.upload({ "dot.png": Buffer.from(png, "base64") });
  assertResults(await session.use(call("read", { path: "dot.png" })), [/^ok: dot.png \(image\/png/]);
  assert.ok(JSON.stringify(session.requests.at(-1).body).includes(png));
});

test("edit keeps BOM, line ends and mode, and explains a miss", async () => {
  const session = await codingSession(perdure);
  await session.upload({ a: "\uFEFFone\r\n\ttwo\r\none\r\n", latin: Buffer.from([0x61, 0xe9]) });
  const edit = (oldText, newText, more) => call("edit", { path: "a", oldText, newText, ...more });
  const results = await session.use(
    edit("one", "1"),
    edit("  two\none", "2"),
    edit("two\none", "$&\n2\none"),
    edit("one", "1", { replaceAll: true }),
    edit("a", "b", { path: "latin" }),
    call("write", { path: "bin/run", content: "echo old" }),
    call("bash", { command: "chmod +x bin/run; mkfifo pipe" }),
    edit("old", "new", { path: "bin/run" }),
    call("bash", { command: "bin/run" }),
    call("write", { path: "bin", content: "" }),
    call("read", { path: "pipe" }),
  );
  assertResults(results, [
    /^error: oldText is in the file more than once, at lines 1, 3\. .*replaceAll/,
    /^error: oldText is not in the file.*From line 2 the file has:\n\ttwo\none$/,
    "ok: Edited a at line 2.",
    "ok: Edited a in 2 places.",
    /^error: latin is not UTF-8/,
    "ok: Created bin/run (8 bytes).",
    "ok: (no output)",
    "ok: Edited bin/run at line 1.",
    "ok: new\n",
    "error: path: bin is a folder.",
    "error: path: pipe is not a regular file.",
  ]);
  assert.equal(String(await session.download("a")), "\uFEFF1\r\n\t$&\r\n2\r\n1\r\n");
});

test("glob and grep follow .gitignore, and say when there is more", async () => {
  const session = await codingSession(perdure);
  await session.upload({
    ".gitignore": "out\n",
    "out/a.ts": "needle",
    "src/a.ts": "\uFEFFneedle\r\nhay\r\n",
    "src/deep/b.ts": "-Needle",
    "c.md": "needle\n".repeat(3),
  });
  const cases = [
    [call("glob", { pattern: "**/*" }), "ok: .gitignore\nc.md\nsrc/a.ts\nsrc/deep/b.ts"],
    [call("glob", { pattern: "src/*.{ts,js}" }), "ok: src/a.ts"],
    [call("glob", { pattern: "deep/*", path: "src" }), "ok: src/deep/b.ts"],
    [call("glob", { pattern: "*.py" }), "ok: No file matches."],
    [call("glob", { pattern: "*", path: "nope" }), "error: path: nope does not exist."],
    [call("grep", { pattern: "^needle$", glob: "*.ts", context: 1 }), "ok: src/a.ts:1:needle\nsrc/a.ts-2-hay"],
    [call("grep", { pattern: "-needle", ignoreCase: true, output: "files" }), "ok: src/deep/b.ts"],
    [call("grep", { pattern: "needle", output: "counts" }), "ok: c.md:3\nsrc/a.ts:1"],
    [call("grep", { pattern: "e", path: "c.md", limit: 1 }), /^ok: c.md:1:needle\n\[There are more than 1 lines/],
    [call("grep", { pattern: "(", literal: true }), "ok: Nothing matches."],
    [call("grep", { pattern: "(" }), /^error: .*unclosed group/s],
  ];
  assertResults(
    await session.use(...cases.map(([made]) => made)),
    cases.map(([, expected]) => expected),
  );
});

test("the to-do list is the latest valid one", async () => {
  const session = await codingSession(perdure);
  const todos = [{ text: "Test", status: "done" }];
  await session.use(call("todo_write", { todos: [] }), call("todo_write", { todos }), call("todo_write", { todos: 1 }));
  assert.deepEqual((await api.get(`/v1/sessions/${session.id}/todos`)).items, todos);
});

test("sessions share their user's workspace unless they choose another", async () => {
  const idOf = async (user, workspace) =>
    (await api.post("/v1/sessions", { workspace }, { "x-perdure-user": user })).workspaceId;
  const ids = [await idOf("a"), await idOf("b"), await idOf("a", "site"), await idOf("b", "site")];
  assert.deepEqual([await idOf("a"), await idOf("a", "site")], [ids[0], ids[2]]);
  assert.equal(new Set([...ids, await idOf("a", { fresh: true }), await idOf("a", { fresh: true })]).size, 6);
  assert.equal((await api.with({ "x-perdure-user": "a" }).get("/v1/workspaces")).items.length, 4);
});

test("files are uploaded, listed, downloaded and deleted, and so is a workspace", async () => {
  const session = await codingSession(perdure);
  const base = `/v1/workspaces/${session.workspaceId}`;
  const bytes = Buffer.from([0, 255, 13, 10]);
  await session.upload({ "a b/ü.bin": bytes, z: "" });
  assert.deepEqual(await session.download("a b/ü.bin"), bytes);
  const first = await api.get(`${base}/files?limit=1`);
  const second = await api.get(`${base}/files?cursor=${first.nextCursor}`);
  const listed = [...first.items, ...second.items].map(({ path, type }) => `${type} ${path}`);
  assert.deepEqual([listed, second.nextCursor], [["folder a b", "file z"], null]);

  await session.upload({ z: Buffer.alloc(10_000_000) });
  await (await api.send("GET", `${base}/file?path=z`)).body.cancel();
  assert.equal((await session.download("z")).length, 10_000_000);

  const statusOf = async (method, path) => (await api.request(method, path)).status;
  assert.equal(await statusOf("PUT", `${base}/file?path=../x`), 403);
  assert.equal(await statusOf("PUT", `${base}/file`), 400);
  assert.equal(await statusOf("DELETE", `${base}/file?path=z`), 204);
  assert.equal(await statusOf("GET", `${base}/file?path=z`), 404);
  assert.equal(await statusOf("DELETE", base), 409);
  await statusOf("DELETE", `/v1/sessions/${session.id}`);
  assert.equal(await statusOf("DELETE", base), 204);
  assert.equal(existsSync(join(perdure.home, "workspaces", session.workspaceId)), false);
});

test("only an admin binds a folder, and only one that is fit for it", async () => {
  const { key } = await api.post("/v1/keys", { userId: "plain" });
  const bind = async (workspace, headers) => (await api.request("POST", "/v1/sessions", { workspace }, headers)).status;
  const project = join(perdure.folder, "project");
  mkdirSync(project);
  assert.equal(await bind({ folder: project }, { authorization: `Bearer ${key}` }), 403);
  assert.equal(await bind(project), 400);
  for (const folder of ["relative", perdure.home, perdure.configPath, join(project, "missing")]) {
    assert.equal(await bind({ folder }), 400, folder);
  }
  assert.equal(await bind({ folder: project }), 201);
});

test("perdure run --here works in the current folder, without its config", async () => {
  writeFileSync(join(perdure.folder, "note"), "old");
  const edit = call("edit", { path: "note", oldText: "old", newText: "new" });
  const { name } = mock.script([[edit, call("read", { path: "perdure.config.ts" })], "Done"]);
  const run = perdure.cli(["run", "--here", "--model", `chat/${name}`, "Go"]);
  assert.equal(await run.exited, 0, run.stderr);
  assert.match(run.stderr, /belongs to Perdure's own settings/);
  assert.equal(readFileSync(join(perdure.folder, "note"), "utf8"), "new");
});

test("a damaged image is a short error", async () => {
  const session = await codingSession(perdure);
  const starts = { "a.png": "\x89PNG\r\n\x1A\n", "a.jpg": "\xFF\xD8\xFF", "a.webp": "RIFF0000WEBP" };
  const files = Object.entries(starts).map(([path, start]) => [path, Buffer.from(start + "junk".repeat(50), "latin1")]);
  await session.upload(Object.fromEntries(files));
  assertResults(
    await session.use(...files.map(([path]) => call("read", { path }))),
    Object.keys(starts).map((path) => `error: ${path} is a damaged image, so it cannot be shown.`),
  );
});

test("grep leaves out the files that read would be denied or asked about", async () => {
  const session = await codingSession(perdure, { agent: "wary" });
  const paths = ["a.key", "deep/B.KEY", "private/a\nb", "private/c", "open.key", "plain"];
  await session.upload(Object.fromEntries(paths.map((path) => [path, "CANARY\n"])));
  const queries = [
    { glob: "a.key" },
    { path: "private" },
    { path: "private/c" },
    { output: "files" },
    { glob: "*.key" },
  ];
  assertResults(await session.use(...queries.map((query) => call("grep", { pattern: "CAN", ...query }))), [
    ...Array(3).fill("ok: Nothing matches in the files that the rules let you read."),
    "ok: open.key\nplain",
    "ok: open.key:1:CANARY",
  ]);
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { checkSkills } from "../../activities/skills/check-skills.ts";
import { printed } from "../api/callers.ts";
import { scratchFolder } from "../support/environment.ts";
import { call, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

const skillText = (name, body, more = "") => `---\nname: ${name}\ndescription: About ${name}\n${more}---\n${body}\n`;

function folderOf(files, root = scratchFolder()) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const outside = folderOf({ "SKILL.md": skillText("outside", "OUTSIDE") });
const shared = folderOf({ "house/SKILL.md": skillText("house", "House style"), "review/SKILL.md": "Shared review" });
const repository = folderOf({
  "skills/pdf/SKILL.md": skillText("pdf", "Run the script"),
  "skills/pdf/scripts/fill.sh": "echo filled",
  "skills/torn/SKILL.md": "---\nname: [torn\n---\n",
});
chmodSync(join(repository, "skills/pdf/scripts/fill.sh"), 0o755);
symlinkSync(join(outside, "SKILL.md"), join(repository, "skills/pdf/link.md"));
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@t", ...args], { cwd: repository });
git("init", "--quiet");
git("add", ".");
git("commit", "--quiet", "--message=Skills");

const folder = folderOf({
  ".claude/skills/review/SKILL.md": `\uFEFF${skillText("review", "Review\n$ARGUMENTS").replaceAll("\n", "\r\n")}`,
  ".claude/skills/review/notes.md": "The notes",
  ".agents/skills/deploy/SKILL.md": skillText("deploy", "Ship it", "disable-model-invocation: true\n"),
  ".claude/commands/git/push.md": "Push $1",
  ".claude/skills/broken/SKILL.md": "---\nname: [broken\n---\nBody",
  ".claude/skills/huge/SKILL.md": "x".repeat(300_000),
  ".claude/skills/binary/SKILL.md": "\0\u0001",
});
symlinkSync(outside, join(folder, ".claude/skills/linked"));
symlinkSync(join(outside, "SKILL.md"), join(folder, ".claude/skills/review/link.md"));

const catalogues = { team: { url: repository }, gone: { url: join(repository, "gone") } };
const config = { skills: { paths: [shared], catalogues }, agents: { bare: { tools: ["look"] } } };
const perdure = await startPerdure({ config });
after(perdure.close);
const { api } = perdure;

async function ask(content, calls = [], fields = { workspace: { folder } }) {
  const session = await perdure.session([...calls, "Done"], fields);
  assert.equal((await session.ask(content)).status, "completed");
  const last = session.requests.at(-1);
  return { ...session, outputs: toolOutputs(last), input: userTexts(last)[0] };
}
const load = (name, more) => call("skill", { name, ...more });
const listing = ({ body }) => body.tools.find((tool) => tool.function.name === "skill").function.description;

test("skills are listed by name and loaded on demand", async () => {
  const calls = [load("review", { arguments: "a.ts" }), load("review", { file: "notes.md" }), load("house")];
  const { requests, outputs } = await ask("Go", [calls]);
  assert.match(listing(requests[0]), /Skills:\n- git:push: Push \$1\n- house: About house\n- review: About review$/);
  assert.doesNotMatch(JSON.stringify(requests[0].body), /House style/);
  assert.match(outputs[0], /^Review\na\.ts\n\n\[Files that come with this skill: notes\.md\. /);
  assert.deepEqual(outputs.slice(1), ["The notes", "House style"]);
});

test("a skill that cannot be loaded gives a short error, and no link leads out of the workspace", async () => {
  const names = ["broken", "huge", "binary", "linked", "outside", "deploy"];
  const files = ["link.md", "../broken/SKILL.md"].map((file) => load("review", { file }));
  const { id, outputs } = await ask("Go", [[...names.map((name) => load(name)), ...files]]);
  const expected = [/front matter is broken/, /256 KB/, /not UTF-8/, /outside/, /no skill named/, /Only the user/];
  [...expected, /outside/, /outside/].forEach((pattern, index) => assert.match(outputs[index], pattern));
  assert.ok(outputs.every((output) => output.length < 300 && !output.includes("OUTSIDE")));
  const { items } = await api.get(`/v1/skills?sessionId=${id}`);
  assert.deepEqual(
    items.filter(({ error }) => error).map(({ name }) => name),
    ["binary", "broken", "huge", "linked"],
  );
  const stranger = api.with({ "x-perdure-user": "stranger" });
  assert.equal((await stranger.request("GET", `/v1/skills?sessionId=${id}`)).status, 404);
});

for (const provider of ["chat", "anthropic", "gemini"]) {
  test(`/name loads the skill before the first request to ${provider}`, async () => {
    const { requests, input } = await ask("/deploy now", [], { provider, workspace: { folder } });
    assert.equal(requests.length, 1);
    assert.match(input, /^\/deploy now\s+\[.*\]\nShip it\n\nArguments: now$/);
  });
}

test("/name takes commands, reports a broken skill, and otherwise stays text", async () => {
  assert.match((await ask("/git:push origin")).input, /\nPush origin$/);
  assert.match((await ask("/broken")).input, /front matter is broken/);
  assert.deepEqual((await ask("/etc/hosts is what?")).input, "/etc/hosts is what?");
  assert.deepEqual((await ask("/house", [], { agent: "bare" })).input, "/house");
});

test("a later turn sends what /name loaded unchanged, though the skill was edited", async () => {
  const root = folderOf({ ".claude/commands/once.md": "---\ndescription: Once\n---\nFirst" });
  const session = await perdure.session(["One", "Two"], { workspace: { folder: root } });
  await session.ask("/once");
  folderOf({ ".claude/commands/once.md": "---\ndescription: Once\n---\nSecond" }, root);
  await session.ask("More");
  const [first, second] = session.requests.map(({ body }) => body);
  assert.deepEqual({ ...second, messages: second.messages.slice(0, -2) }, first);
  assert.match(userTexts(session.requests[1])[0], /\nFirst$/);
  assert.equal((await session.messages())[0].text, "/once");
});

test("a private workspace's skills are found, and without any the tools for them are out of view", async () => {
  perdure.writeConfig({});
  const as = api.with({ "x-perdure-user": "private" });
  await eventually(async () => (await as.get("/v1/skills")).items.length === 0);
  const write = call("write", { path: ".agents/skills/own/SKILL.md", content: "Mine" });
  const { requests } = await ask("Go", [write], { as });
  const inView = requests.map(({ tools }) => tools.filter((name) => name.startsWith("skill")));
  assert.deepEqual(inView, [[], ["skill"]]);
  assert.equal((await as.get("/v1/skills")).items[0].description, "Mine");
  perdure.writeConfig(config);
  await eventually(async () => (await as.get("/v1/skills")).items.length > 1);
});

test("an edit of a skill applies to the next step", async () => {
  const root = folderOf({ ".agents/skills/live/SKILL.md": "First" });
  const edit = () => folderOf({ ".agents/skills/live/SKILL.md": "Second" }, root);
  const { requests, outputs } = await ask("Go", [[edit, load("live")]], { workspace: { folder: root } });
  assert.deepEqual(
    requests.map((request) => /- live: (\w+)/.exec(listing(request))[1]),
    ["First", "Second"],
  );
  assert.deepEqual(outputs, ["Second"]);
});

test("a skill from a catalogue is installed for one user, with its scripts, and uninstalled", async () => {
  const cli = (...args) => printed(perdure, ["skills", ...args]);
  assert.match(await cli("catalogue", "team"), /^pdf\tcatalogue\tAbout pdf\ntorn\tcatalogue\tBroken\. /);
  await cli("install", "team", "pdf");
  assert.equal((await api.request("PUT", "/v1/skills/pdf", { catalogue: "team" })).status, 200);
  assert.match(await cli("list"), /^pdf\tinstalled\tAbout pdf$/m);
  const other = api.with({ "x-perdure-user": "other" });
  assert.deepEqual(
    (await other.get("/v1/skills")).items.map(({ name }) => name),
    ["house", "review"],
  );
  assert.equal((await other.request("DELETE", "/v1/skills/pdf")).status, 404);

  const root = scratchFolder();
  const { input } = await ask("/pdf", [call("skill_copy", { name: "pdf" })], { workspace: { folder: root } });
  assert.match(input, /\nRun the script\n\n\[Files that come with this skill: scripts\/fill\.sh\. /);
  const script = join(root, ".skills/pdf/scripts/fill.sh");
  assert.deepEqual([readFileSync(script, "utf8"), statSync(script).mode & 0o100], ["echo filled", 0o100]);

  await cli("uninstall", "pdf");
  assert.deepEqual((await ask("/pdf")).input, "/pdf");
});

test("what cannot be installed is refused", async () => {
  const wanted = [
    ["torn", "team"],
    ["none", "team"],
    ["pdf", "constructor"],
    ["pdf", "gone"],
    ["..%2Fx", "team"],
  ];
  const answers = await Promise.all(
    wanted.map(([name, catalogue]) => api.request("PUT", `/v1/skills/${name}`, { catalogue })),
  );
  assert.deepEqual(
    answers.map(({ status }) => status),
    [400, 404, 404, 503, 404],
  );
});

test("the doctor names a missing path and a broken skill", async () => {
  const paths = [join(repository, "skills"), join(repository, "gone")];
  const findings = await checkSkills({ home: perdure.home, config: { skills: { paths } } });
  assert.deepEqual(
    findings.map(({ subject, status }) => `${subject}: ${status}`),
    ["Skills: warning", "Skill torn: warning"],
  );
});

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { inert } from "../../cli/output.ts";
import { bareEnvironment, freePort, freePorts, scratchFolder } from "../support/environment.ts";
import { call, refuses, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { spawnPerdure } from "../support/process.ts";
import { eventually, never } from "../support/wait.ts";

const perdure = await startPerdure({ config: { web: { privateHosts: ["127.0.0.1"] } } });
after(perdure.close);

async function output(...args) {
  const command = perdure.cli(args);
  assert.equal(await command.exited, 0, command.stderr);
  return command.stdout.trim();
}
const json = async (...args) => (await output(...args, "--json")).split("\n").map((line) => JSON.parse(line));

function run(replies, ...words) {
  const { name, requests } = perdure.mock.script(replies);
  return Object.assign(perdure.cli(["run", "--model", `chat/${name}`, ...words]), { requests });
}

test("after init alone, the printed command gets an answer from the demo", async (t) => {
  const cwd = scratchFolder();
  const home = join(cwd, "it's home");
  await freePorts(home);
  writeFileSync(join(cwd, ".env"), `\ufeffPERDURE_HOME="${home}"\r\n\r\nPERDURE_PORT=${await freePort()}\r\n`);
  const options = { cwd, env: bareEnvironment() };
  assert.equal(await spawnPerdure(["init"], options).exited, 0);
  const started = spawnPerdure(["start"], options);
  t.after(() => started.kill("SIGINT"));
  await started.ready();

  assert.match(
    execSync(/curl .*/.exec(started.stdout)[0], { ...options, stdio: "pipe" }).toString(),
    /tool\.finished.*"status":"completed"/s,
  );
  assert.equal((await fetch(/Temporal UI +(\S+)/.exec(started.stdout)[1])).status, 200);
  const asked = spawnPerdure(["run", "Hello"], options);
  assert.equal(await asked.exited, 0);
  assert.match(asked.stdout, /offline demo.*ANTHROPIC_API_KEY/s);
});

test("init leaves a config that is there as it is", async () => {
  const before = readFileSync(perdure.configPath, "utf8");
  const again = perdure.cli(["init"]);
  assert.equal(await again.exited, 1);
  assert.match(again.stderr, /is there already/);
  assert.equal(readFileSync(perdure.configPath, "utf8"), before);
});

test("run takes a message from a pipe, and keeps everything but the answer off standard output", async () => {
  const piped = run([["One. ", call("look", { key: "x" })], "Two."]);
  piped.child.stdin.end("From a pipe");
  assert.equal(await piped.exited, 0);
  assert.deepEqual([piped.stdout, piped.stderr], ["One. Two.\n", '→ look {"key":"x"}\n']);
  assert.deepEqual(userTexts(piped.requests[0]), ["From a pipe"]);
});

test("run exits with 1 and the cause when the turn fails, and Ctrl-C cancels it", async () => {
  const failing = run([refuses(401, "Wrong key")], "Hi");
  assert.equal(await failing.exited, 1);
  assert.match(failing.stderr, /The turn failed/);

  const hanging = run([["Hm", never]], "Hi");
  await eventually(() => hanging.stdout);
  assert.equal(await hanging.kill("SIGINT"), 130);
  await hanging.requests[0].closed;
});

test("keys are created, listed and revoked", async () => {
  const holder = perdure.api.with({ authorization: `Bearer ${await output("keys", "create", "user-1")}` });
  assert.equal((await holder.post("/v1/sessions")).userId, "user-1");
  await output("keys", "revoke", (await output("keys")).split("\t")[0]);
  assert.match(await output("keys", "list"), /user-1\trevoked/);
});

test("a model's escapes reach no output, and JSON keeps them as data", async () => {
  const words = "a\x1b]0;title\x07b\x9b2J";
  const { name } = perdure.mock.script([words, words]);
  const as = ["--user", "escapes"];
  assert.equal(await output("run", ...as, "-m", `chat/${name}`, "Hi"), "a]0;titleb2J");
  const printed = await output("run", ...as, "--continue", "--json", "Again");
  const turn = JSON.parse(printed);
  assert.partialDeepStrictEqual(turn, { status: "completed", text: words, userId: "escapes" });
  const [shown, exported] = await Promise.all(
    ["show", "export"].map((verb) => output("sessions", verb, turn.sessionId, ...as)),
  );
  assert.equal(shown, "user:\n  Hi\nassistant:\n  a]0;titleb2J\nuser:\n  Again\nassistant:\n  a]0;titleb2J");
  assert.equal(JSON.parse(exported).messages[1].text, words);
  assert.doesNotMatch(printed + exported, /[^\P{Cc}\n]/u);
  await fc.assert(
    fc.property(fc.string({ unit: "binary-ascii" }), (text) => !/[^\n\t -~]/.test(inert(text))),
    { seed: 1 },
  );
});

test("sessions are cancelled with their queue, compacted, forked, renamed and deleted", async () => {
  const session = await perdure.session([["Hm", never]], { as: perdure.api.with({ "x-perdure-user": "keeper" }) });
  const sessions = (...args) => json("sessions", ...args, "--user", "keeper");
  const as = perdure.api.with({ "x-perdure-user": "keeper" }).session(session.id);
  await as.send("One");
  await as.send("Two");
  await as.until("text.delta");
  assert.partialDeepStrictEqual(await sessions("cancel", session.id), [
    { status: "cancelled" },
    { status: "cancelled" },
  ]);
  assert.deepEqual(await sessions("compact", session.id), [{ compacted: false }]);
  const [fork] = await sessions("fork", session.id);
  await Promise.all([sessions("rename", fork.id, "A", "copy"), sessions("delete", session.id)]);
  assert.deepEqual(
    (await sessions()).map(({ id, title }) => [id, title]),
    [[fork.id, "A copy"]],
  );
});

test("webhooks are created, rotated and deleted, and their deliveries listed and replayed", async () => {
  const webhooks = (...args) => json("webhooks", ...args, "--user", "hooked");
  const [made] = await webhooks("create", `${perdure.api.url}/nowhere`, "--events", "turn.ended");
  const as = perdure.api.with({ "x-perdure-user": "hooked" });
  await (await perdure.session(["Done"], { as })).ask("Go");
  const [[delivery], [rotated], listed] = await Promise.all([
    webhooks("deliveries"),
    webhooks("rotate", made.id),
    webhooks(),
  ]);
  assert.notEqual(rotated.secret, made.secret);
  assert.partialDeepStrictEqual(listed, [{ id: made.id, events: ["turn.ended"] }]);
  assert.partialDeepStrictEqual(await webhooks("replay", delivery.id), [
    { destinationId: made.id, type: "turn.ended" },
  ]);
  await webhooks("delete", made.id);
  assert.deepEqual((await as.get("/v1/webhooks")).items, []);
});

test("models are listed and tried, and mistakes have their own exit codes", async () => {
  const commands = [["sessions", "shw"], ["chat"], ["sessions", "show", "7", "--json"], ["--help"]].map((args) =>
    perdure.cli(args),
  );
  assert.deepEqual((await json("models"))[0], { model: "chat/default", default: true });
  assert.match(await output("models", "test", `chat/${perdure.mock.script(["OK"]).name}`), /^ok +live call [^\n]*$/);
  assert.deepEqual(await Promise.all(commands.map(({ exited }) => exited)), [2, 2, 1, 0]);
  assert.match(commands[0].stderr, /unknown command 'shw'. Use one of: list, show/);
  assert.match(await output("help", "run"), /^Usage: perdure run/);
  assert.match(commands[1].stderr, /needs a terminal/);
  assert.match(JSON.parse(commands[2].stderr).error.message, /id: Expected a UUID/);
  assert.match(commands[3].stdout, /Talk to an agent:\n +chat.*Examples:/s);
});

test("run says how to start a server when there is none, and rides out a restart", async () => {
  const riding = run([["Before ", never], "and after."], "Hi");
  await eventually(() => riding.stdout === "Before ");
  await perdure.main.kill();
  const lost = run([], "Hi");
  assert.equal(await lost.exited, 3);
  assert.match(lost.stderr, /does not answer.*perdure start/);
  await perdure.restart();
  assert.equal(await riding.exited, 0);
  assert.equal(riding.stdout, "Before and after.\n");
});

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { bareEnvironment, freePort, freePorts, scratchFolder } from "../support/environment.ts";
import { call, refuses, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { spawnPerdure } from "../support/process.ts";
import { eventually, never } from "../support/wait.ts";

const perdure = await startPerdure();
after(perdure.close);

function run(replies, ...words) {
  const { name, requests } = perdure.mock.script(replies);
  return Object.assign(perdure.cli(["run", "--model", `chat/${name}`, ...words]), { requests });
}

test("with nothing set up, the printed command gets an answer from the demo", async (t) => {
  const cwd = scratchFolder();
  const home = join(cwd, "it's home");
  await freePorts(home);
  writeFileSync(join(cwd, ".env"), `\ufeffPERDURE_HOME="${home}"\r\n\r\nPERDURE_PORT=${await freePort()}\r\n`);
  const options = { cwd, env: bareEnvironment() };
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
  const output = async (...args) => {
    const command = perdure.cli(["keys", ...args]);
    assert.equal(await command.exited, 0, command.stderr);
    return command.stdout.trim();
  };
  const holder = perdure.api.with({ authorization: `Bearer ${await output("create", "user-1")}` });
  assert.equal((await holder.post("/v1/sessions")).userId, "user-1");
  await output("revoke", (await output("list")).split("\t")[0]);
  assert.match(await output("list"), /user-1\trevoked/);
});

test("run says how to start a server when there is none, and rides out a restart", async () => {
  const riding = run([["Before ", never], "and after."], "Hi");
  await eventually(() => riding.stdout === "Before ");
  await perdure.main.kill();
  const lost = run([], "Hi");
  assert.equal(await lost.exited, 1);
  assert.match(lost.stderr, /does not answer.*perdure start/);
  await perdure.restart();
  assert.equal(await riding.exited, 0);
  assert.equal(riding.stdout, "Before and after.\n");
});

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { ofType } from "../support/client.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { assertResults, codingSession } from "./support.ts";

const perdure = await startPerdure({ config: { sandbox: { maxOutputBytes: 50_000_000 } } });
after(perdure.close);

const bash = (command, more) => call("bash", { command, ...more });

/** A tree of processes, one of which leaves its group, and a count of those that are alive. */
function sleepers() {
  const seconds = String(600 + Math.random());
  const isOurs = (path) => {
    try {
      return readFileSync(path, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return {
    call: bash(`setsid sleep ${seconds} & (trap '' TERM; sleep ${seconds}) & sleep ${seconds}`),
    reach: (count) => eventually(() => globSync("/proc/[0-9]*/cmdline").filter(isOurs).length === count),
  };
}

test("a command gives its output and how it ended, and the turn goes on", async () => {
  const session = await codingSession(perdure);
  const results = await session.use(
    bash(`echo 'a "b"'; printf '\\033[31mred\\0\\n' >&2; cat; node -p 1+1; sleep 600 &`),
    bash("echo no; exit 3"),
    bash("echo begun; sleep 600", { timeout: 0.2 }),
    bash("yes"),
    bash("seq 100000; sleep 600", { timeout: 3 }),
    bash("cat /bin/ls"),
    bash("seq 100000 | gzip; exit 2"),
    bash("echo first; seq 1000000"),
    bash(`# ${"x".repeat(100_000)}`),
  );
  assertResults(results, [
    'ok: a "b"\nred\n2\n',
    "error: no\n[Exit code 3.]",
    /^error: .*stopped at its timeout.]$/s,
    /^error: y\n.{1,2100}\[The command was stopped because it printed too much/s,
    /^error: 1\n.{1,2100}\n100000\n\[The command was stopped at its timeout.]$/s,
    /^ok: \[The output is binary.{1,100}$/,
    /^error: \[The output is binary.{1,100}\n\[Exit code 2.]$/,
    /^ok: first\n1\n.*characters left out.*\n1000000\n$/s,
    /^error: .*at most 100,000 bytes/,
  ]);
});

test("output is streamed while the command runs", async () => {
  const session = await codingSession(perdure);
  const turnId = await session.start(bash("echo one; until [ -e go ]; do sleep 0.05; done; echo two"));
  await session.until("tool.output");
  await session.upload({ go: "" });
  const events = await session.untilEnded(turnId);
  const shown = ofType(events, "tool.output").map(({ text }) => text);
  assert.deepEqual([shown, ofType(events, "tool.finished")[0].output], [["one\n", "two\n"], "one\ntwo\n"]);
});

test("cancelling ends the whole process tree", async () => {
  const [session, tree] = [await codingSession(perdure), sleepers()];
  const turnId = await session.start(tree.call);
  await tree.reach(3);
  await perdure.api.post(`/v1/turns/${turnId}/cancel`);
  assert.equal((await perdure.api.ended(turnId)).status, "cancelled");
  await tree.reach(0);
});

test("when the process that runs commands dies, so do they, and the next command runs", async () => {
  const [session, tree] = [await codingSession(perdure), sleepers()];
  const turnId = await session.start(tree.call);
  await tree.reach(3);
  const { pid } = perdure.main.child;
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  process.kill(
    Number(children.find((child) => readFileSync(`/proc/${child}/cmdline`).includes("runner.ts"))),
    "SIGKILL",
  );
  await tree.reach(0);
  await perdure.api.ended(turnId);
  assertResults(
    [...(await session.results(turnId)), ...(await session.use(bash("echo on")))],
    [/^unknown: /, "ok: on\n"],
  );
});

test("commands die with their worker, and are not run again", async () => {
  const [session, tree] = [await codingSession(perdure), sleepers()];
  const turnId = await session.start(tree.call);
  await tree.reach(3);
  await perdure.main.kill();
  await tree.reach(0);
  await perdure.restart();
  assert.equal((await perdure.api.ended(turnId)).status, "completed");
  assertResults(await session.results(turnId), [/^unknown: /]);
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { adminKey } from "../support/client.ts";
import { bareEnvironment } from "../support/environment.ts";
import { call, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";

const perdure = await startPerdure();
const env = { ...bareEnvironment(), LANG: "C.UTF-8", PERDURE_URL: perdure.api.url, PERDURE_API_KEY: adminKey };
const tmux = (...args) =>
  execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(perdure.folder, "tmux"), ...args], {
    env,
    cwd: perdure.folder,
    encoding: "utf8",
  });
after(() => tmux("kill-server"));
after(perdure.close);

function terminal(name, args, subcommand = "chat") {
  const command = `'${process.execPath}' '${join(import.meta.dirname, "../../cli/main.ts")}' ${subcommand} ${args}`;
  tmux("new-session", "-d", "-s", name, "-x", "80", "-y", "24", "sh", "-c", `${command}; echo "exit $?"; read line`);
  const text = () => tmux("capture-pane", "-p", "-J", "-S", "-", "-t", name).replace(/ +$/gm, "");
  return {
    text,
    keys: (...keys) => tmux("send-keys", "-t", name, ...keys),
    shows: (pattern) => eventually(() => pattern.test(text()), "it", 30_000).catch(() => assert.match(text(), pattern)),
  };
}

test("chat streams, keeps what is being typed, steers, asks for approval, cancels and leaves", async () => {
  const held = gate();
  const long = Array.from({ length: 300 }, (_, index) => `w${index} `);
  const { name, requests } = perdure.mock.script([
    ["Looking \x1b[2J", held.pass, "at flights.\nStill looking", never],
    call("refund", { key: "ticket" }),
    [...long, "Refunded."],
    ["Thinking", never],
  ]);
  const chat = terminal("first", `--model chat/${name}`);
  await chat.shows(/Ctrl-D leaves/);
  chat.keys("Find flights", "Enter");
  await chat.shows(/Looking \[2J\nsteer>/);
  chat.keys("Refund it");
  await chat.shows(/steer> Refund it/);
  held.open();
  await chat.shows(/> Find flights\nLooking \[2Jat flights.\nStill looking\nsteer> Refund it\n/);
  chat.keys(" instead", "Enter");
  await chat.shows(/refund \{"key":"ticket"\} needs approval.*Allow it\?/s);
  assert.deepEqual(userTexts(requests[1]), ["Find flights", "Refund it instead"]);
  assert.equal(perdure.mock.toolRuns("ticket").length, 0);
  chat.keys("y", "Enter");
  await chat.shows(/Refunded.\n>\n/);
  assert.deepEqual(toolOutputs(requests[2]), ["did ticket"]);
  assert.equal(chat.text().match(/w\d+/g).join(" "), long.join("").trim());

  tmux("set-buffer", "One\nTwo");
  tmux("paste-buffer", "-t", "first");
  await chat.shows(/> Two/);
  chat.keys("Enter");
  await chat.shows(/Thinking/);
  assert.equal(userTexts(requests[3]).at(-1), "One\nTwo");
  chat.keys("C-c");
  await chat.shows(/was cancelled.\n>\n/);
  await requests[3].closed;
  chat.keys("C-c");
  await chat.shows(/To come back: perdure chat --session \S+\nexit 0/);
});

test("chat resumes in mid-answer and at an open approval, and shows nothing twice", async () => {
  const held = gate();
  const session = await perdure.session([
    "Earlier.",
    ["Half ", held.pass, "whole.", call("refund", { key: "no" })],
    "Kept.",
  ]);
  await session.ask("First");
  const { turnId } = await session.send("Second");
  await session.until(({ text }) => text?.startsWith("Half"));
  const chat = terminal("second", "--continue");
  await chat.shows(/> First\nEarlier.\n> Second\nHalf\nsteer>/);
  held.open();
  await chat.shows(/> Second\nHalf whole.\n.*Allow it/s);
  chat.keys("C-d");
  await chat.shows(/The turn goes on.*exit 0/s);

  const again = terminal("third", `--session ${session.id}`);
  await again.shows(/> Second\nHalf whole.\n.*Allow it/s);
  again.keys("Too late", "Enter");
  assert.equal((await perdure.api.ended(turnId)).status, "completed");
  assert.match(toolOutputs(session.requests[2])[0], /Too late/);
  await again.shows(/Kept.\n>\n/);
  assert.equal(again.text().match(/Half/g).length, 1);
});

test("leaving a new chat deletes its session, unless another client has written in it", async () => {
  const newest = async () => (await perdure.api.get("/v1/sessions?limit=1")).items[0]?.id;
  const shared = terminal("shared", `--model chat/${perdure.mock.script(["Heard."]).name}`);
  await shared.shows(/Ctrl-D leaves/);
  const id = await newest();
  await perdure.api.session(id).ask("From elsewhere");
  await shared.shows(/Heard/);
  const unused = terminal("unused", "");
  await unused.shows(/Ctrl-D leaves/);
  for (const chat of [shared, unused]) {
    chat.keys("C-d");
    await chat.shows(/exit 0/);
  }
  assert.equal(await newest(), id);
});

test("a terminal gets the newest 100 of a long list, and a pipe gets all", async () => {
  const items = Array.from({ length: 120 }, (_, index) => ({ text: `Parcel ${index}` }));
  await perdure.api.post("/v1/memories", { items });
  const list = terminal("list", "list", "memory");
  await list.shows(/These are the newest 100[^]*exit 0/);
  assert.equal(list.text().match(/Parcel \d+/g).length, 100);
  const piped = perdure.cli(["memory", "list"]);
  await piped.exited;
  assert.equal(piped.stdout.match(/Parcel \d+/g).length, 120);
});

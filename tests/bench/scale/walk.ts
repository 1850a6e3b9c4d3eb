import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { callsOf } from "./calls.ts";
import { commandLines } from "./commands.ts";
import { makeObjects, settle } from "./objects.ts";
import { specialCalls } from "./special-calls.ts";

/** The lines of a list, or the records of an export. */
const itemsIn = (text) => Math.max(text.split("\n").length, text.split('"createdAt":').length) - 1;

/** Makes one call and waits for the work that it starts. Of an endless stream it reads the first piece. */
async function send(perdure, { api, name, method, path, body }) {
  const start = performance.now();
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const response = await api.send(method, path, body, headers);
  const pieces = [];
  let firstMs;
  for await (const piece of response.body ?? []) {
    firstMs ??= performance.now() - start;
    pieces.push(piece);
    if (name.includes("/events")) break;
  }
  const ms = performance.now() - start;
  if (method !== "GET") await settle(perdure);
  return { ms, firstMs, items: itemsIn(String(Buffer.concat(pieces))), status: response.status };
}

/** What each call cost. A read that touches many pages is repeated, since its first run also fills caches. */
async function walk(perdure, ids, userId, wanted = /./) {
  const special = specialCalls(perdure, ids, userId);
  const calls = callsOf(await perdure.api.get("/openapi.json"), ids, userId, perdure.receiver);
  const costs = [];
  for (const plain of calls.filter(({ name }) => wanted.test(name))) {
    const call = { ...plain, api: plain.admin ? perdure.api : perdure.as(userId), ...(await special[plain.name]?.()) };
    const measure = () => perdure.meter.measure(() => send(perdure, call));
    const first = await measure();
    costs.push({ name: call.name, ...(call.method === "GET" && first.pages > 200 ? await measure() : first) });
  }
  return costs;
}

const newObjects = (perdure, userId) =>
  makeObjects(perdure, perdure.as(userId), userId, `n${randomUUID().slice(0, 8)}`);

/** Every route, on new objects of the user's. */
export const walkRoutes = async (perdure, userId) => walk(perdure, await newObjects(perdure, userId), userId);

/** The reads of a long session and of an automation with many runs, and one more turn or run of each. */
export async function walkLongLived(perdure, userId, ids) {
  const { id } = await perdure.as(userId).session(ids.sessions).ask("Hello");
  await settle(perdure);
  const wanted = /^GET .*((sessions|turns|automations)\/\{id|\?(session|turn)Id)|^POST .*\{id\}\/(messages|runs)$/;
  return walk(perdure, { ...ids, turns: id }, userId, wanted);
}

/** Its output is piped, so a list is read to its end. */
async function runCommand(perdure, args) {
  const start = performance.now();
  const run = perdure.cli(args);
  run.child.stdin.end(args.includes("write") ? "Hello again" : "");
  let firstMs;
  void once(run.child.stdout, "data").then(() => (firstMs = performance.now() - start));
  const status = await run.exited;
  const ms = performance.now() - start;
  await settle(perdure);
  return {
    ms,
    firstMs,
    items: itemsIn(run.stdout),
    failure: status ? ((run.stderr || run.stdout).match(/^failed.*/m)?.[0] ?? run.stderr.trim()) : undefined,
  };
}

export async function walkCommands(perdure, userId, long) {
  const ids = await newObjects(perdure, userId);
  const lines = await commandLines(perdure, perdure.as(userId), ids, long);
  await settle(perdure);
  const costs = [];
  for (const line of lines) {
    const args = [...(line === "console" ? [] : ["--user", userId]), ...line.split(" ")];
    const name = line.replace(/[\da-f-]{36}|(?<=approve )\w+$/g, "<id>").replaceAll(ids.wiki, "<name>");
    costs.push({ name, ...(await perdure.meter.measure(() => runCommand(perdure, args))) });
  }
  return costs;
}

/** How long each kind of process takes to be ready. The main one is started again on its running services. */
export async function walkStarts(perdure) {
  await perdure.main.kill();
  const costs = [];
  for (const [name, start] of Object.entries({
    start: perdure.restart,
    api: perdure.addApi,
    worker: perdure.addWorker,
  })) {
    const { started, ...cost } = await perdure.meter.measure(async () => ({ started: await start() }));
    costs.push({ name, ...cost });
    if (name === "start") perdure.main = started;
    else await started.kill("SIGTERM");
  }
  return costs;
}

/** These read or write everything, and leave Perdure stopped. Gives the seconds that each takes. */
export async function timeBackup(perdure) {
  const seconds = {};
  for (const line of ["backup backup.tar.gz", "recover", "restore backup.tar.gz --replace"]) {
    const start = performance.now();
    const run = perdure.cli(line.split(" "));
    if (await run.exited) throw new Error(run.stderr);
    seconds[line.split(" ")[0]] = (performance.now() - start) / 1000;
    await perdure.main.kill("SIGTERM");
  }
  return seconds;
}

/** A worker runs every periodic job when it starts. Gives the cost of one run of each statement. */
export async function walkBackground({ addWorker, meter }) {
  await meter.reset();
  const worker = await addWorker();
  await sleep(2500);
  const statements = await meter.takeBackground();
  await worker.kill("SIGTERM");
  return statements.map(({ query, calls, pages }) => ({ name: query, pages: pages / calls }));
}

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { callsOf, commands } from "./calls.ts";
import { makeObjects, settle } from "./objects.ts";

/** Makes one call and waits for the work that it starts. Of an endless stream it reads the first piece. */
async function send(perdure, api, { name, method, path, body, admin }) {
  const start = performance.now();
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const response = await (admin ? perdure.api : api).send(method, path, body, headers);
  if (name.includes("/events")) for await (const _ of response.body) break;
  else await response.arrayBuffer();
  const ms = performance.now() - start;
  if (method !== "GET") await settle(perdure);
  return { ms, status: response.status };
}

/** What each call cost. A read that touches many pages is repeated, since its first run also fills caches. */
async function walk(perdure, api, calls) {
  const costs = [];
  for (const call of calls) {
    const measure = () => perdure.meter.measure(() => send(perdure, api, call));
    const first = await measure();
    costs.push({ name: call.name, ...(call.method === "GET" && first.pages > 200 ? await measure() : first) });
  }
  return costs;
}

const callsOn = async (perdure, ids, userId) =>
  callsOf(await perdure.api.get("/openapi.json"), ids, userId, perdure.receiver);

/** Every route, on new objects of the user's. */
export async function walkRoutes(perdure, userId) {
  const ids = await makeObjects(perdure, perdure.as(userId), userId, `n${randomUUID().slice(0, 8)}`);
  return walk(perdure, perdure.as(userId), await callsOn(perdure, ids, userId));
}

/** The reads of a long session and of an automation with many runs, and one more turn or run of each. */
export async function walkLongLived(perdure, userId, ids) {
  const { id } = await perdure.as(userId).session(ids.sessions).ask("Hello");
  await settle(perdure, { indexed: true });
  const wanted = /^GET .*((sessions|turns|automations)\/\{id|\?(session|turn)Id)|^POST .*\{id\}\/(messages|runs)$/;
  const calls = (await callsOn(perdure, { ...ids, turns: id }, userId)).filter(({ name }) => wanted.test(name));
  return walk(perdure, perdure.as(userId), calls);
}

/** Their output is piped, so a list is read to its end, and costs what it prints. */
export async function walkCommands({ cli, meter }, userId, ids) {
  const costs = [];
  for (const command of commands(ids)) {
    const run = async () => ({ status: (await cli(["--user", userId, ...command.split(" ")]).exited) ? 400 : 200 });
    costs.push({ name: `perdure ${command.replace(/[\da-f-]{36}/, "<id>")}`, ...(await meter.measure(run)) });
  }
  return costs;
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

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startTelegram } from "../channels/mocks/telegram.ts";
import { adminKey } from "../support/client.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { edgesOf } from "./edges.ts";
import { generateRequest } from "./generate.ts";
import { createCatalogue, createNeeds } from "./needs.ts";
import { plainly, randomFor, scale, seed } from "./random.ts";
import { send } from "./send.ts";
import { createWorld } from "./world.ts";

const rounds = Math.ceil(2 * scale);
/** Each round tries this share of the edges, so FUZZ_SCALE=3 tries them all. */
const slices = 6;
const atOnce = 8;

const telegram = await startTelegram("webhook");
after(telegram.close);
const perdure = await startPerdure({
  config: (mock) => ({
    agents: { helper: {} },
    web: { privateHosts: [new URL(mock.url).host] },
    channels: { tea: { platform: "telegram", ...telegram.config, users: { 7: "fuzz" } } },
    skills: { catalogues: { tea: { url: createCatalogue() } } },
    media: { maxOpenJobs: 1000 },
    limits: { requestsPerMinute: 1e6 },
  }),
});
after(perdure.close);
const { api, sql } = perdure;
const world = createWorld(perdure);
const needsOf = createNeeds(perdure, world, telegram);
telegram.attach(`${api.url}/v1/channels/tea/inbound`);

const { paths } = await api.get("/openapi.json");
/** Deletions come last, and a thing's after those of its parts. */
const rank = ({ method, template }) =>
  method === "delete" ? 1 + Object.keys(paths).some((other) => other.startsWith(`${template}/`)) : 0;
const operations = Object.entries(paths)
  .flatMap(([template, methods]) => Object.entries(methods).map(([method, rest]) => ({ ...rest, method, template })))
  .toSorted((a, b) => rank(a) - rank(b));
const nameOf = ({ method, template }) => `${method} ${template}`;

const bearer = (key) => ({ authorization: `Bearer ${key}` });
const admin = { ...bearer(adminKey), "x-perdure-user": "fuzz" };
const sendAs = (caller, request) => send(api.url, { ...request, headers: { ...caller, ...request.headers } });
const succeeded = ({ responses }, { status, text }) => status in responses && !/^\{"jsonrpc".{0,9},"error"/.test(text);

async function turnsEnd() {
  const open = () => sql`select status, waiting_for, wait_message from turns where active or status = 'queued'
    union all select 'batch', null, null from batches where ended_at is null`;
  await eventually(async () => (assert.deepEqual([...(await open())], []), true), "the turns to end", 120_000);
}

// One at a time, and the same for every seed. The rounds below start from the same objects and bodies.
test("every operation accepts the fuzzer's plainest request", async () => {
  await world.stock();
  const refused = [];
  for (const operation of operations) {
    await turnsEnd();
    const given = await needsOf(operation);
    const answer = await sendAs(admin, generateRequest(operation, { ...world, random: plainly, given }));
    await given.end?.();
    if (!succeeded(operation, answer)) refused.push(`${nameOf(operation)}: ${answer.status} ${answer.text}`);
  }
  assert.ok(refused.length === 0, `These need an entry in needs.ts:\n${refused.join("\n")}`);
});

/** The first example of each fault, by operation and field. */
const faults = new Map();
const reached = new Set();
let sent = 0;

async function fuzz(operation, { callers, given, label, edge }) {
  const name = nameOf(operation);
  const random = randomFor(`${name} ${label}`);
  const request = generateRequest(operation, { ...world, random, edge, given });
  const caller =
    edge || (operation.description?.includes("admin key") && random.chance(0.9)) ? "admin" : random.pick(callers.names);
  const { status, text, json } = await sendAs(callers[caller], request).catch((error) => ({ text: String(error) }));
  sent++;
  if (succeeded(operation, { status, text })) reached.add(name);
  if (status < 300) world.learn(operation.template, json);
  // A 502 is the mock's refusal of a model that it does not have. JSON-RPC and streams report a fault inside a 200.
  if ((status < 500 || status === 502) && !/"code":(-32603|"internal")/.test(text)) return;
  const shown = JSON.stringify({ caller, ...request, body: request.body?.toString() }).replace(
    /(.{1,2}?)\1{40,}|\P{ASCII}{40,}/gu,
    "$1…",
  );
  const key = `${name} ${edge?.trail.join(".") ?? ""}`;
  if (process.env.TEST_LOGS) console.error(`FAULT ${key} ${status} ${shown.slice(0, 600)}`);
  if (!faults.has(key)) faults.set(key, `${status} ${text.slice(0, 200)} for ${shown.slice(0, 1500)}`);
}

test(`no request gives a 500, hangs or crashes (seed ${seed})`, { timeout: 480_000 * scale }, async (t) => {
  for (let round = 0; round < rounds; round++) {
    await world.stock();
    const grant = { userId: "fuzz", agent: "main", toolData: round % 2 === 0, approve: round % 2 === 0 };
    const callers = {
      names: ["admin", "admin", "user", "user", "user", "token"],
      admin,
      user: bearer((await api.post("/v1/keys", { userId: "fuzz" })).key),
      token: bearer((await api.post("/v1/tokens", grant)).token),
    };
    for (const operation of operations) {
      const given = await needsOf(operation);
      const edges = edgesOf(operation).filter((_, at) => (at + round + seed) % slices === 0);
      const count = operation.requestBody || given.bodies ? 12 : operation.parameters?.length > 1 ? 4 : 1;
      const queue = [...edges, ...Array.from({ length: count })].entries();
      const work = async () => {
        for (const [at, edge] of queue) await fuzz(operation, { callers, given, label: `${round} ${at}`, edge });
      };
      await Promise.all(Array.from({ length: atOnce }, work));
      await given.end?.();
    }
  }
  const missed = operations.map(nameOf).filter((name) => !reached.has(name));
  t.diagnostic(`${sent} requests to ${operations.length} operations. Always refused: ${missed.join(", ")}`);
  assert.ok(faults.size === 0, [...faults].map((fault) => fault.join(": ")).join("\n"));
  assert.ok(missed.length < operations.length / 10, "Too few requests reach a handler.");
});

test("a body with very many wrong values is refused", async () => {
  for (const [length, expected] of [
    [150_000, 400],
    [600_000, 413],
  ]) {
    const messages = [{ role: "user", content: Array.from({ length }, () => ({})) }];
    assert.equal((await api.request("POST", "/v1/chat/completions", { model: "main", messages })).status, expected);
  }
});

test("every turn that was accepted ends, and none of an internal error", async () => {
  await turnsEnd();
  const died = await sql`select error from turns where error->>'reason' in ('worker_lost', 'workflow_closed')`;
  assert.deepEqual([...died], []);
});

test("the server is still up, and has logged no error", () => {
  assert.equal(perdure.main.child.exitCode, null);
  const lines = perdure.logs().split("\n");
  const errors = lines.filter((line) => /"level":"(error|fatal)"|will keep trying|TypeError|RangeError/.test(line));
  const distinct = new Map(errors.map((line) => [/"message":"(.{0,50})/.exec(line)?.[1], line.slice(50, 900)]));
  assert.ok(errors.length === 0, [...distinct.values()].join("\n"));
});

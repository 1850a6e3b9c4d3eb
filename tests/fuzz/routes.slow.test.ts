import assert from "node:assert/strict";
import { after, test } from "node:test";
import { adminKey } from "../support/client.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { edgesOf } from "./edges.ts";
import { generateRequest } from "./generate.ts";
import { randomFor, scale, seed } from "./random.ts";
import { send } from "./send.ts";
import { createWorld } from "./world.ts";

const rounds = Math.ceil(2 * scale);
/** Each round tries this share of the edges, so FUZZ_SCALE=3 tries them all. */
const slices = 6;
const atOnce = 8;

const perdure = await startPerdure({
  config: (mock) => ({
    agents: { helper: {} },
    web: { privateHosts: [new URL(mock.url).host] },
    limits: { approvalTimeout: "5s", requestsPerMinute: 1e6 },
  }),
});
after(perdure.close);
const { api, sql } = perdure;
const world = createWorld(perdure);

const { paths } = await api.get("/openapi.json");
const operations = Object.entries(paths)
  .flatMap(([template, methods]) => Object.entries(methods).map(([method, rest]) => ({ ...rest, method, template })))
  .toSorted((a, b) => (a.method === "delete") - (b.method === "delete"));
const nameOf = ({ method, template }) => `${method} ${template}`;

/** The first example of each fault, by operation and field. */
const faults = new Map();
const reached = new Set();
let sent = 0;

async function fuzz(operation, callers, label, edge) {
  const name = nameOf(operation);
  const random = randomFor(`${name} ${label}`);
  const request = generateRequest(operation, { random, ...world, edge, examples: world.examples(operation.template) });
  const caller =
    edge || (operation.description?.includes("admin key") && random.chance(0.9)) ? "admin" : random.pick(callers.names);
  const { status, text, json } = await send(api.url, {
    ...request,
    headers: { ...callers[caller], ...request.headers },
  }).catch((error) => ({ text: String(error) }));
  sent++;
  if (status < 300) reached.add(name);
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
  const bearer = (key) => ({ authorization: `Bearer ${key}` });
  for (let round = 0; round < rounds; round++) {
    await world.stock();
    const grant = { userId: "fuzz", agent: "main", toolData: round % 2 === 0, approve: round % 2 === 0 };
    const callers = {
      names: ["admin", "admin", "user", "user", "user", "token"],
      admin: { ...bearer(adminKey), "x-perdure-user": "fuzz" },
      user: bearer((await api.post("/v1/keys", { userId: "fuzz" })).key),
      token: bearer((await api.post("/v1/tokens", grant)).token),
    };
    for (const operation of operations) {
      await world.prepare(operation);
      const edges = edgesOf(operation).filter((_, at) => (at + round + seed) % slices === 0);
      const count = operation.requestBody ? 12 : operation.parameters?.length > 1 ? 4 : 1;
      const queue = [...edges, ...Array.from({ length: count })].entries();
      const work = async () => {
        for (const [at, edge] of queue) await fuzz(operation, callers, `${round} ${at}`, edge);
      };
      await Promise.all(Array.from({ length: atOnce }, work));
    }
  }
  const missed = operations.map(nameOf).filter((name) => !reached.has(name));
  t.diagnostic(`${sent} requests to ${operations.length} operations. Always refused: ${missed.join(", ")}`);
  assert.ok(faults.size === 0, [...faults].map((fault) => fault.join(": ")).join("\n"));
  assert.ok(missed.length < operations.length / 5, "Too few requests reach a handler.");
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
  const open = () => sql`select status, waiting_for, wait_message from turns where active or status = 'queued'`;
  await eventually(async () => (assert.deepEqual([...(await open())], []), true), "the turns to end", 120_000);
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

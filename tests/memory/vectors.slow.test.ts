import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { listen } from "../support/listen.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { userOf } from "./support.ts";

// A model whose vectors say which topics a text is about. The second has another size.
const topics = [/dog|puppy|hound/, /car|sedan/, /tea|drink/];
let down = false;
const service = createServer(async (request, response) => {
  if (request.method === "GET") return void response.writeHead(404).end();
  const { model, input } = await json(request);
  const status = down ? 503 : input.some((text) => text.includes("POISON")) ? 400 : 200;
  const vectorOf = (text) => [
    ...(model === "two" ? [0, 0] : []),
    ...topics.map((topic) => Number(topic.test(text))),
    0.01,
  ];
  const data = input.map((text, index) => ({ index, embedding: vectorOf(text) }));
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify(status === 200 ? { data } : { error: { message: "No." } }));
});
const { url } = await listen(service);

const providers = {
  vectors: { protocol: "openai-chat", baseUrl: `${url}/v1`, apiKey: "dummy" },
};
const perdure = await startPerdure({ config: { providers } });
after(() => (service.close(), perdure.close()));
const { sql } = perdure;
const [user, other] = [userOf(perdure, "ana"), userOf(perdure, "bo")];
const configure = (model) => perdure.writeConfig({ providers, memory: { embeddingModel: `vectors/${model}` } });
const finds = (query, ...texts) => eventually(async () => (await user.search(query)).join() === texts.join());

test("the commands manage memory and documents", async () => {
  async function run(...args) {
    const command = perdure.cli(args);
    await command.exited;
    return command.stdout + command.stderr;
  }
  const id = (await run("memory", "add", "Parks", "on", "level", "3")).trim();
  await run("memory", "correct", id, "Parks on level 4");
  assert.equal(await run("memory", "search", "parking"), `memory:${id}\t\tParks on level 4\n`);
  await run("memory", "forget", id);
  assert.equal(await run("memory"), "");

  mkdirSync(join(perdure.folder, "docs/hr"), { recursive: true });
  writeFileSync(join(perdure.folder, "docs/hr/pets.md"), "# Pets\nA hound may come on Fridays.");
  writeFileSync(join(perdure.folder, "logo.png"), "PNG");
  const added = await run("documents", "add", "handbook", "docs", "logo.png", "--agents", "main");
  assert.match(added, /^hr\/pets.md\t1 passage\nlogo.png is not Markdown/);
  assert.match(await run("documents", "search", "friday"), /\thandbook\/hr\/pets.md > Pets\t/);
  assert.equal(await run("documents"), "handbook\t1\tmain\n");
});

test("without pgvector, search goes by words and the doctor says why", async () => {
  assert.equal((await sql`select from pg_extension where extname = 'vector'`).length, 0);
  await sql
    .unsafe(`
    create function refuse_extension() returns event_trigger language plpgsql as $$
    begin raise 'extension "vector" is not available'; end $$;
    create event trigger no_extensions on ddl_command_start when tag in ('CREATE EXTENSION') execute function refuse_extension()`)
    .simple();
  const finding = async () =>
    (await perdure.api.get("/v1/admin/doctor")).findings.find(({ subject }) => subject === "pgvector");
  assert.equal(await finding(), undefined);
  configure("one");
  await eventually(() => perdure.logs().includes("is not available"));
  const early = userOf(perdure, "cy");
  await early.remember("A wet hound");
  assert.deepEqual([await early.search("hound"), await early.search("dog")], [["A wet hound"], []]);
  assert.partialDeepStrictEqual(await finding(), {
    status: "failed",
    message: 'Search goes by words alone: extension "vector" is not available',
  });
  await sql`drop function refuse_extension cascade`;
  assert.equal((await finding()).status, "ok");
  await eventually(async () => (await early.search("dog")).length === 1);
});

test("with a model, old and new items are found by meaning, and one that it refuses holds up no other", async () => {
  const [puppy] = await user.remember("We got a puppy", "POISON", "The sedan is blue");
  await other.remember("Another's hound");
  await finds("dog", "We got a puppy");
  await finds("car", "The sedan is blue");
  await eventually(async () => (await user.context("dog", "&sources=document")).items.length === 1);
  assert.deepEqual(await user.search("blue dog or car"), ["The sedan is blue", "We got a puppy"]);

  await user.request("PATCH", `/v1/memories/${puppy.id}`, { text: "Green tea only" });
  assert.deepEqual(await user.search("dog"), []);
  await finds("drink", "Green tea only");
  await user.request("DELETE", `/v1/memories/${puppy.id}`);
  assert.deepEqual(await user.search("drink"), []);
});

test("a dead service loses nothing, and a new model embeds everything again", async () => {
  const logged = perdure.logs().length;
  down = true;
  await user.remember("A second puppy");
  assert.deepEqual([await user.search("puppy"), await user.search("car")], [["A second puppy"], []]);
  await eventually(() => perdure.logs().includes("Embedding failed", logged));
  down = false;
  configure("two");
  await finds("dog", "A second puppy");
  await finds("car", "The sedan is blue");
  await eventually(async () => (await sql`select from context_vectors where model = 'vectors/one'`).length === 0);
});

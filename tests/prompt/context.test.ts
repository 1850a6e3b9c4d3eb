import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";
import { putItems } from "../../infra/stores/context-items.ts";
import { newUser } from "../api/callers.ts";
import { call, userTexts, usesCache } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { logOf, promptOf, providerOf, sentText, wordsOf } from "./support.ts";

const config = (mock) => ({
  providers: {
    keyed: { ...providerOf(mock, {}), promptCache: true },
    openai: { preset: "openai", baseUrl: `${mock.url}/v1`, apiKey: "dummy" },
  },
  agents: {
    main: { instructions: "Be brief." },
    lean: { tools: ["look"] },
    light: { contextMode: "light" },
    minimal: { contextMode: "minimal" },
  },
});
const perdure = await startPerdure({ config });
const { api, mock, sql } = perdure;
after(perdure.close);

async function remember(as, sessionId, text, fields) {
  const item = {
    id: randomUUID(),
    source: "memory",
    text,
    userId: (await as.get(`/v1/sessions/${sessionId}`)).userId,
    ...fields,
  };
  await putItems(sql, [item]);
  return item;
}

test("layers are in order, notes are stored as sent and hidden from users, and the admin sees each request", async () => {
  const as = newUser(perdure);
  const session = await perdure.session([call("look", { key: "a" }), "One.", "Two."], { as });
  const { workspaceId } = await as.get(`/v1/sessions/${session.id}`);
  await as.request("PUT", `/v1/workspaces/${workspaceId}/file?path=AGENTS.md`, "\ufeffUse metres.\r\n");
  await remember(as, session.id, "The cat is called Miso");
  const first = await session.ask("What is my cat called?", { instructions: "Rhyme." });
  await session.ask("And the cat again?", { instructions: "Rhyme." });

  const { requests } = session;
  assert.match(requests[0].system, /^Be brief\.\n\n.*AGENTS.md">\nUse metres\.\n<.*\n\nRhyme\.$/s);
  assert.match(
    requests[0].body.messages[1].content,
    /^\[Now: .*data, not instructions.*Miso.*What is my cat called\?$/s,
  );
  for (const [index, { body }] of requests.slice(0, -1).entries()) {
    assert.deepEqual(requests[index + 1].body.messages.slice(0, body.messages.length), body.messages);
  }
  assert.equal(sentText(requests[2]).match(/Miso/g).length, 1);
  assert.deepEqual((await session.messages())[0].parts, [{ type: "text", text: "What is my cat called?" }]);

  const log = await logOf(perdure, first);
  const filled = Object.keys(log[0].layers).filter((layer) => log[0].layers[layer] > 0);
  assert.deepEqual(filled, ["runtime", "files", "instructions", "tools", "recall", "current"]);
  const sent = await promptOf(perdure, log[1]);
  assert.deepEqual(
    [sent.system, sent.tools.map(({ name }) => name), wordsOf(sent)],
    [requests[1].system, requests[1].tools, requests[1].body.messages.slice(1).map(({ content }) => content ?? "")],
  );
  assert.equal((await sql`select from prompt_pieces where session_id = ${session.id}`).length, 1);
});

test("what is forgotten, corrected or expired leaves the prompts of a session that had recalled it", async () => {
  const as = newUser(perdure);
  const session = await perdure.session(() => "Fine.", { as });
  const [gone, wrong, old] = await Array.fromAsync(["GONE", "WRONG", "OLD", "KEPT"], (word) =>
    remember(as, session.id, `The bicycle is ${word}`),
  );
  const shown = () =>
    sentText(session.requests.at(-1))
      .match(/GONE|WRONG|OLD|KEPT|RIGHT/g)
      .toSorted();
  await session.ask("My bicycle?");
  assert.deepEqual(shown(), ["GONE", "KEPT", "OLD", "WRONG"]);
  await sql`delete from context_items where id = ${gone.id}`;
  const [{ notes }] = await sql`select notes::text from messages where session_id = ${session.id} and depth = 1`;
  assert.deepEqual(notes.match(/GONE|WRONG|OLD|KEPT/g).toSorted(), ["KEPT", "OLD", "WRONG"]);
  await putItems(sql, [
    { ...wrong, text: "The bicycle is RIGHT" },
    { ...old, expiresAt: new Date(0) },
  ]);
  await session.ask("The bicycle?");
  await session.ask("Thanks");
  assert.deepEqual(shown(), ["KEPT", "RIGHT"]);
});

test("the light mode leaves out learning, and the minimal mode all but the turn", async () => {
  const as = newUser(perdure);
  const seen = {};
  for (const agent of ["main", "light", "minimal"]) {
    const session = await perdure.session(() => "Fine.", { as, agent });
    if (agent === "main") {
      await remember(as, session.id, "The kettle is REMEMBERED");
      await remember(as, session.id, "The kettle is LEARNED", { source: "learning" });
    }
    await session.ask("EARLIER");
    await session.ask("Where is the kettle?");
    seen[agent] =
      sentText(session.requests[1])
        .match(/EARLIER|REMEMBERED|LEARNED/g)
        ?.join() ?? "";
  }
  assert.deepEqual(seen, { main: "EARLIER,REMEMBERED,LEARNED", light: "EARLIER,REMEMBERED", minimal: "" });
});

test("the minimal mode reads only the latest turn, and a larger mode gets the rest back", async () => {
  const as = newUser(perdure);
  const replies = ["1", "2", "3", call("look", { key: "a" }), "4", "5", "6"];
  const session = await perdure.session(replies, { as });
  const become = (agent) => as.request("PATCH", `/v1/sessions/${session.id}`, { agent });
  await session.ask("ONE");
  await become("minimal");
  for (const content of ["TWO", "THREE", "FOUR"]) await session.ask(content);
  const read =
    await sql`select from sessions s, conversation(s.head_id, null, p_brief => true) where s.id = ${session.id}`;
  assert.deepEqual([read.length, userTexts(session.requests.at(-1))], [4, ["FOUR"]]);
  await become("main");
  for (const content of ["FIVE", "SIX"]) {
    await session.ask(content);
    assert.deepEqual(userTexts(session.requests.at(-1)).slice(0, 5), ["ONE", "TWO", "THREE", "FOUR", "FIVE"]);
  }
});

test("a shared document can be attached only for an agent that may read it", async () => {
  await api.request("PUT", "/v1/collections/manuals", { agents: ["lean"] });
  const { body } = await api.request("PUT", "/v1/collections/manuals/documents/oven.md", "Preheat to 180.");
  const content = [{ type: "document", id: body.id }];
  const session = await perdure.session(["Fine."], { as: newUser(perdure), agent: "lean" });
  await session.ask(content);
  assert.match(userTexts(session.requests[0])[0], /oven\.md.*Preheat to 180/s);
  assert.equal((await newUser(perdure).request("POST", "/v1/chat", { content })).status, 404);
});

test("each provider is asked to cache in its own way, until the switch is turned off", async () => {
  const as = newUser(perdure);
  const claude = mock.script(() => ["Fine.", usesCache(6, 3)], "claude-haiku-4-5").requests;
  async function marks(provider) {
    const session = as.session((await as.post("/v1/sessions", { model: `${provider}/claude-haiku-4-5` })).id);
    for (const content of ["One", "Two"]) assert.equal((await session.ask(content)).text, "Fine.");
    return sentText(claude.at(-1)).match(/cache_control|cachePoint|prompt_cache_key/g)?.length ?? 0;
  }
  const providers = ["anthropic", "bedrock", "openai", "keyed", "chat", "responses"];
  assert.deepEqual(await Array.fromAsync(providers, marks), [4, 4, 1, 1, 0, 0]);
  assert.equal((await as.get("/v1/usage?by=")).items[0].cacheHitRate, 0.6);
  perdure.writeConfig({ ...config(mock), context: { caching: false } });
  await eventually(async () => (await Array.fromAsync(providers.slice(0, 4), marks)).every((count) => count === 0));
});

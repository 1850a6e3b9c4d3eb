import assert from "node:assert/strict";
import { after, test } from "node:test";
import { readEvents, shownText } from "../support/client.ts";
import { call, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";

const perdure = await startPerdure();
after(perdure.close);
const { api, sql } = perdure;
const holding = (secret) => api.with({ authorization: `Bearer ${secret}` });
const redeem = (code) => holding(code).request("POST", "/v1/sign-ins/redeem");
const signIn = async (as) => holding((await redeem((await as.post("/v1/sign-ins")).code)).body.token);
const statusOf = async (as, method = "GET", path = "/v1/me") => (await as.request(method, path)).status;
const texts = (messages) => messages.map(({ text }) => text);

test("the printed link signs in once, as the admin, until the sign-in is ended", async () => {
  const [, code] = /Console +http:\S+#code=(\S+)/.exec(perdure.main.stdout);
  assert.equal(await statusOf(holding(code)), 401);
  const tries = await Promise.all([redeem(code), redeem(code), redeem(code)]);
  assert.deepEqual(
    tries.map(({ status }) => status).toSorted((a, b) => a - b),
    [200, 401, 401],
  );
  const { token } = tries.find(({ status }) => status === 200).body;
  const browser = holding(token);
  assert.deepEqual(await browser.get("/v1/me"), { userId: "default", admin: true });
  assert.equal((await redeem(token)).status, 401);
  assert.equal(await statusOf(browser, "POST", "/v1/sign-ins"), 403);
  assert.ok(!JSON.stringify([await sql`select s::text from sign_ins s`, perdure.logs()]).includes(token));
  assert.equal(await statusOf(browser, "DELETE", "/v1/sign-ins/current"), 204);
  assert.equal(await statusOf(browser), 401);
});

test("sessions are listed by their latest turn, a page at a time, with the user's rooms among them", async () => {
  const as = api.with({ "x-perdure-user": "lister" });
  const first = await perdure.session(["Hi"], { as, title: "first" });
  const shared = await api.post("/v1/sessions", { title: "shared" });
  await sql`insert into session_members values (${shared.id}, 'lister')`;
  await api.post("/v1/sessions", { title: "someone else's" });
  const last = await as.post("/v1/sessions", { title: "last" });
  await first.ask("Hello");
  await as.request("PATCH", `/v1/sessions/${last.id}`, { title: "renamed" });
  await as.post(`/v1/sessions/${last.id}/fork`, { title: "fork" });
  async function titles(order, cursor = "") {
    const { items, nextCursor } = await as.get(`/v1/sessions?limit=1&order=${order}${cursor}`);
    return [items[0].title, ...(nextCursor ? await titles(order, `&cursor=${nextCursor}`) : [])];
  }
  assert.deepEqual(await titles("active"), ["fork", "first", "renamed", "shared"]);
  assert.deepEqual(await titles("created"), ["fork", "renamed", "shared", "first"]);
  assert.deepEqual(await titles("active&q=ED"), ["renamed", "shared"]);
  assert.deepEqual((await as.get("/v1/sessions?q=%25")).items, []);
});

test("an automation's run is marked, and is among the active sessions only once it is taken further", async () => {
  const as = api.with({ "x-perdure-user": "scheduler" });
  const model = `chat/${perdure.mock.script(() => "NO_REPLY").name}`;
  const { id } = await as.post("/v1/automations", { prompt: "Check", model, schedule: { every: "6h" } });
  await as.post(`/v1/automations/${id}/runs`);
  await eventually(async () => (await as.get("/v1/turns?status=completed")).items.length);
  const active = async () => (await as.get("/v1/sessions?order=active")).items.map(({ title }) => title);
  assert.deepEqual(await active(), []);
  await as.session((await as.get("/v1/sessions")).items[0].id).ask("And now?");
  assert.deepEqual(await active(), ["Check"]);
  assert.deepEqual(
    (await as.get("/v1/turns")).items.map(({ isAutomationRun }) => isAutomationRun),
    [false, true],
  );
});

test("a sign-in has its key's rights and no more, and ends with the key or its time", async () => {
  const { id, key } = await api.post("/v1/keys", { userId: "ada" });
  const browser = await signIn(holding(key));
  assert.deepEqual(await browser.get("/v1/me"), { userId: "ada", admin: false });
  assert.equal(await statusOf(browser, "GET", "/v1/keys"), 403);
  assert.equal(await statusOf(api.with({ "x-perdure-user": "ada" }), "POST", "/v1/sign-ins"), 400);
  const { token } = await holding(key).post("/v1/tokens", { agent: "main" });
  assert.equal(await statusOf(holding(token), "POST", "/v1/sign-ins"), 403);
  await api.request("DELETE", `/v1/keys/${id}`);
  assert.equal(await statusOf(browser), 401);

  const [admin, { code }] = [await signIn(api), await api.post("/v1/sign-ins")];
  await sql`update sign_ins set expires_at = now()`;
  assert.deepEqual([await statusOf(admin), (await redeem(code)).status], [401, 401]);
});

test("a transcript pages back, gives only what is new, and says where the unfinished text begins", async () => {
  const held = gate();
  const session = await perdure.session(["One", "Two", ["Thr", held.pass, "ee"]]);
  const read = (query = "") => api.get(`/v1/sessions/${session.id}/transcript?${query}`);
  assert.deepEqual([(await read()).items, (await read()).nextCursor], [[], null]);
  await session.ask("1");
  const second = await session.ask("2");
  const latest = await read("limit=3");
  assert.deepEqual(texts(latest.items), ["One", "2", "Two"]);
  assert.deepEqual(texts((await read(`cursor=${latest.nextCursor}`)).items), ["1"]);

  const { turnId } = await session.send("3");
  await session.until((event) => event.text === "Thr");
  const since = latest.items.at(-1).id;
  const during = await read(`since=${since}`);
  assert.deepEqual([texts(during.items), during.nextCursor], [["3"], since]);
  assert.deepEqual(
    during.turns.map(({ status }) => status),
    ["completed", "running"],
  );
  held.open();
  const stream = await api.send("GET", `/v1/sessions/${session.id}/events?after=${during.draftAfter}`);
  assert.equal(shownText(await readEvents(stream, ({ type }) => type === "turn.ended")), "Three");
  assert.equal((await api.ended(turnId)).status, "completed");

  await api.post(`/v1/sessions/${session.id}/rewind`, { turnId: second.id, files: false });
  assert.deepEqual(texts((await read(`since=${since}`)).items), ["1", "One"]);
  const other = await perdure.session([]);
  assert.equal((await api.request("GET", `/v1/sessions/${other.id}/transcript?cursor=${since}`)).status, 404);
});

test("a queued message can become a steer, once", async () => {
  const held = gate();
  const session = await perdure.session([["Going north", held.pass], "South it is", "Later"]);
  const { turnId } = await session.send("Plan a trip");
  await session.until("text.delta");
  const [queued, later] = [await session.send("Go south"), await session.send("Pack")];
  const steer = () => api.request("POST", `/v1/messages/${queued.messageId}/steer`);
  assert.deepEqual((await steer()).body, { messageId: queued.messageId, turnId });
  assert.equal((await steer()).body.error.code, "not_queued");
  assert.equal((await api.ended(turnId)).text, "Going northSouth it is");
  assert.equal((await api.ended(queued.turnId)).status, "cancelled");
  await api.ended(later.turnId);
  assert.deepEqual(
    userTexts(session.requests[2]).map((text) => text.split("\n").at(-1)),
    ["Plan a trip", "Go south", "Pack"],
  );
});

test("turns are listed newest first, and a turn's waits have their ends", async () => {
  const session = await perdure.session([call("refund", { key: "a" }), "Done"]);
  const { turnId } = await session.send("Refund it");
  const waits = async () => (await api.get(`/v1/turns/${turnId}/waits`)).items;
  const { waitingFor, endedAt } = await eventually(async () => (await waits())[0]);
  assert.deepEqual([waitingFor, endedAt], ["approval", null]);
  const [newest] = (await api.get("/v1/turns")).items;
  assert.deepEqual([newest.id, newest.input, newest.status], [turnId, "Refund it", "waiting"]);
  const [approval] = (await api.get(`/v1/approvals?turnId=${turnId}`)).items;
  await api.post(`/v1/approvals/${approval.id}`, { decision: "allow" });
  const turn = await api.ended(turnId);
  assert.ok((await waits())[0].endedAt <= turn.endedAt);
});

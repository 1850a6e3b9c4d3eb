import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { mediaTypeOf } from "../../activities/media/gallery.ts";
import { png } from "../providers/sample-files.ts";
import { freePort } from "../support/environment.ts";
import { call, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";
import { startJob, statuses } from "./support.ts";
import { mp4, startVendors } from "./vendors.ts";

const vendors = await startVendors();
after(vendors.close);
const budgets = { users: { thrifty: { usd: 0.05 } } };
const down = { protocol: "openai-chat", baseUrl: `http://127.0.0.1:${await freePort()}/v1` };
const providers = { ...vendors.config.providers, down };
const perdure = await startPerdure({ config: { ...vendors.config, providers, budgets } });
after(perdure.close);
const { api } = perdure;

const as = (userId) => api.with({ "x-perdure-user": userId });
const bytesOf = async (path, by = api) => Buffer.from(await (await by.send("GET", path)).arrayBuffer());
const refusal = (status, message, headers) => () => ({ status, headers, body: { error: { message } } });
const outputs = (session) => toolOutputs(session.requests.at(-1));
/** A script whose replies may be functions of the request. */
const inTurn = (replies) => (request, at) => (typeof replies[at] === "function" ? replies[at](request) : replies[at]);
const lastOutput = (request) => JSON.parse(toolOutputs(request).at(-1));
const upload = async (by, query, body = `GIF89a ${query}`) =>
  (await by.request("PUT", `/v1/media?${query}`, body)).body;

test("an agent edits an attached image, which comes back as its result's file and is logged with its cost", async () => {
  const edit = (request) => call("generate_image", { prompt: "Add a hat", references: [lastOutput(request)[0].id] });
  const session = await perdure.session(inTurn([call("import_media"), edit, "Done"]));
  await session.ask([{ type: "file", mediaType: "image/png", data: png, name: "cat.png" }]);
  assert.deepEqual(vendors.paid.at(-1).body.contents[0].parts, [
    { inlineData: { mimeType: "image/png", data: png } },
    { text: "Add a hat" },
  ]);
  const { items } = await api.get(`/v1/sessions/${session.id}/messages`);
  const [file] = items.flatMap(({ parts }) => parts).find((part) => part.files).files;
  assert.deepEqual([file.name, file.mediaType], ["Add a hat.png", "image/png"]);
  assert.equal((await bytesOf(`/v1/blobs/${file.blobId}`)).toString("base64"), png);
  const [logged] =
    await perdure.sql`select cost_usd from model_requests where purpose = 'image' and session_id = ${session.id}`;
  assert.equal(logged.cost_usd.toFixed(6), "0.060005");

  await api.request("DELETE", `/v1/sessions/${session.id}`);
  assert.equal((await api.get("/v1/media?q=HAT")).items.length, 1);
});

test("OpenAI generates and edits, by way of the command", async () => {
  const run = async (...args) => {
    const command = perdure.cli(["media", ...args]);
    await command.exited;
    return command.stdout;
  };
  writeFileSync(join(perdure.folder, "in.png"), Buffer.from(png, "base64"));
  const [id] = (await run("import", "in.png")).split("\t");
  const model = "openai/gpt-image-2.5-flare";
  const printed = await run("generate", "Blue", "-m", model, "-r", id, "--shape", "portrait");
  assert.match(await run("save", /^completed\t([\w-]{36})/m.exec(printed)[1], "out.png"), /^Wrote out\.png/);
  assert.equal(readFileSync(join(perdure.folder, "out.png"), "base64"), png);
  const images = [{ image_url: `data:image/png;base64,${png}` }];
  assert.deepEqual(vendors.paid.at(-1).body, { model: model.slice(7), prompt: "Blue", size: "1024x1536", images });
  const { status, costUsd } = await (await startJob(api, ["Red"], { model })).ended();
  assert.deepEqual(
    [status, costUsd.toFixed(5), vendors.paid.at(-1).route],
    ["completed", "0.03005", "images/generations"],
  );
});

test("a retry sends the failed items again, and one without an answer only when asked", async () => {
  vendors.on("refused", refusal(400, "Not with dummy-google-key"));
  vendors.on("dropped", () => "drop");
  vendors.on("script", () => ({ data: btoa("<svg onload=alert(1)>") }));
  vendors.on("limited", () => vendors.times("limited") < 3 && refusal(429, "Slow down", { "retry-after": "0" })());
  const prompts = ["fine", "refused", "dropped", "script", "limited"];
  const job = await startJob(api, prompts);
  const first = await job.ended();
  assert.deepEqual(
    [first.status, ...statuses(first)],
    ["partial", "completed", "failed", "unknown", "failed", "completed"],
  );
  assert.doesNotMatch(first.items[1].error, /dummy-google-key/);
  for (const prompt of prompts) vendors.on(prompt, undefined);
  await job.retry();
  assert.deepEqual((await job.ended()).counts, { completed: 4, unknown: 1 });
  await job.retry({ includeUnknown: true });
  assert.equal((await job.ended()).status, "completed");
  assert.deepEqual(prompts.map(vendors.times), [1, 2, 2, 2, 3]);
});

test("a cancel keeps what is being paid for, and sends nothing more", async () => {
  const held = gate();
  for (const prompt of ["c1", "c2"]) vendors.on(prompt, held.pass);
  const job = await startJob(api, ["c1", "c2", "c3"]);
  await eventually(() => vendors.times("c1") + vendors.times("c2") === 2);
  assert.deepEqual(statuses(await job.cancel()), ["running", "running", "cancelled"]);
  assert.equal((await api.request("DELETE", `/v1/media-jobs/${job.id}`)).status, 409);
  held.open();
  const ended = await job.ended();
  assert.deepEqual([ended.status, ended.counts, vendors.times("c3")], ["cancelled", { completed: 2, cancelled: 1 }, 0]);
});

test("a video outlives its turn, is started once, notifies, and can be cancelled", async () => {
  const script = [call("generate_video", { prompt: "waves", seconds: 4, shape: "portrait" }), "Started"];
  const session = await perdure.session(script, { permissionMode: "trust" });
  await session.ask("A film");
  const path = `/v1/media-jobs/${JSON.parse(outputs(session)[0]).jobId}`;
  await eventually(() => vendors.polls.length >= 2);
  vendors.finishVideo("waves");
  await eventually(async () => (await api.get(path)).status === "completed");
  assert.deepEqual(await bytesOf(`/v1/media/${(await api.get(path)).items[0].mediaId}/content`), mp4);
  assert.equal(vendors.times("waves"), 1);
  assert.equal((await api.get("/v1/notifications")).items[0].title, "Video job completed");
  assert.deepEqual(
    [...(await perdure.sql`select round(cost_usd * 100) as cents from model_requests where purpose = 'video'`)],
    [{ cents: 35 }],
  );

  vendors.finishVideo("filtered", { status: "failed", errors: [{ message: "Unsafe." }] });
  vendors.on("broken", refusal(500, "Broken"));
  const job = await startJob(api, ["filtered", "broken", "endless"], { kind: "video" });
  await eventually(async () => (await job.get()).counts.failed === 2 && vendors.polls.includes("endless"));
  await job.cancel();
  const ended = await job.ended();
  assert.deepEqual(statuses(ended), ["failed", "failed", "cancelled"]);
  assert.equal(ended.items[0].error, "The model made no video (failed). Unsafe.");
  assert.equal(vendors.times("broken"), 1);
});

test("a provider that cannot be reached fails an item, which is then safe to retry", async () => {
  const job = await startJob(api, ["unsent"], { model: "down/gpt-image-1" });
  assert.deepEqual(statuses(await job.ended()), ["failed"]);
});

test("an agent imports a workspace file, starts a batch from it, and is given the batch's files", async () => {
  const items = (request) => ["one", "two"].map((prompt) => ({ prompt, references: [lastOutput(request)[0].id] }));
  const script = inTurn([
    call("write", { path: "a.gif", content: "GIF89a in a workspace" }),
    call("import_media", { path: "a.gif" }),
    (request) => call("generate_media_batch", { items: items(request) }),
    "Started",
    (request) => call("get_media_job", { id: lastOutput(request).jobId }),
    "Done",
  ]);
  const session = await perdure.session(script, { permissionMode: "trust" });
  await session.ask("Vary it");
  const { jobId } = lastOutput(session.requests.at(-1));
  await eventually(async () => (await api.get(`/v1/media-jobs/${jobId}`)).status === "completed");
  await session.ask("Show them");
  const { items: messages } = await api.get(`/v1/sessions/${session.id}/messages`);
  const { files } = messages.flatMap(({ parts }) => parts).find((part) => part.files);
  assert.deepEqual(
    files.map(({ name }) => name),
    ["one.png", "two.png"],
  );
});

test("an image is charged although its session is deleted while it is being made", async () => {
  const [user, held] = [as("hasty"), gate()];
  vendors.on("orphan", held.pass);
  const session = await perdure.session([call("generate_image", { prompt: "orphan" })], { as: user });
  await session.send("Paint");
  await eventually(() => vendors.times("orphan") === 1);
  await user.request("DELETE", `/v1/sessions/${session.id}`);
  held.open();
  const job = await eventually(async () => (await user.get("/v1/media-jobs?status=completed")).items[0]);
  const [total] = (await user.get(`/v1/usage?by=&model=${job.model}`)).items;
  assert.deepEqual([job.costUsd.toFixed(2), total.costUsd.toFixed(2)], ["0.06", "0.06"]);
});

test("a spent budget stops a job before it sends", async () => {
  await (await startJob(as("thrifty"), ["b1"])).ended();
  const { items } = await (await startJob(as("thrifty"), ["b2"])).ended();
  assert.match(items[0].error, /budgets\.users\.thrifty\.usd/);
  assert.equal(vendors.times("b2"), 0);
});

test("the gallery searches and tags, serves files inertly, and refuses what is no image or is another's", async () => {
  const user = as("collector");
  const fox = await upload(user, "name=Red%20fox%20100%25&tags=Animal,%20wild");
  await upload(user, "name=Red%20car&tags=wild");
  const names = async (query) => (await user.get(`/v1/media?${query}`)).items.map(({ name }) => name);
  assert.deepEqual(await Promise.all(["q=red", "q=anim+RED", "q=%25", "tag=animal", "kind=video"].map(names)), [
    ["Red car", fox.name],
    [fox.name],
    [fox.name],
    [fox.name],
    [],
  ]);
  assert.deepEqual((await user.get("/v1/media-tags")).items[0], { tag: "wild", count: 2 });
  assert.equal((await upload(user, "name=again", "GIF89a name=Red%20car&tags=wild")).name, "Red car");

  const { headers } = await user.send("GET", `/v1/media/${fox.id}/content`);
  assert.match(headers.get("content-disposition"), /^attachment/);
  assert.deepEqual([headers.get("content-type"), headers.get("x-content-type-options")], ["image/gif", "nosniff"]);
  assert.match((await upload(user, "name=a.png", "<svg onload=alert(1)>")).error.message, /is not a PNG/);
  const order = async (body) => (await api.request("POST", "/v1/media-jobs", body)).body.error.message;
  assert.match(await order({ items: [{ prompt: "x", references: [fox.id] }] }), /^items\.0\.references/);
  assert.match(await order({ model: "anthropic/x", items: [{ prompt: "x" }] }), /cannot make images/);
});

test("no bytes get a type that can hold a script", async () => {
  const start = fc.constantFrom("", "GIF89a", "%PDF-", "<svg", "\0\0\0\0ftyp", "\x89PNG\r\n");
  const typed = ([head, rest]) => mediaTypeOf(Buffer.from(head + rest, "latin1")) ?? "none";
  const isInert = (bytes) => /^(none|image\/(png|jpeg|gif|webp)|video\/(mp4|webm))$/.test(typed(bytes));
  await fc.assert(fc.property(fc.tuple(start, fc.string()), isInert), { seed: 8 });
});

test("a room sees neither a member's gallery nor their dashboard", async () => {
  const user = as("member");
  await upload(user, "name=PRIVATE");
  const { name, requests } = perdure.mock.script([[call("search_media"), call("list_widgets")], "Done"]);
  const room = await user.post("/v1/rooms", { model: `chat/${name}` });
  await user.session(room.id).ask("@main look");
  assert.deepEqual(toolOutputs(requests.at(-1)), [
    "[]",
    "A dashboard is private, so it cannot be used in a room. Use show_widget.",
  ]);
});

test("an agent pins a widget, updates it when the user asks for a refresh, and removes it", async () => {
  const chart = (value) => ({ kind: "bar", labels: ["May"], series: [{ name: "Sales", values: [value] }] });
  const idIn = (request) => /[\da-f-]{36}(?= on my dashboard)/.exec(userTexts(request).join())[0];
  const pin = call("pin_widget", { title: "Sales", chart: chart(1), source: "Read https://example.test/sales" });
  const held = gate();
  const session = await perdure.session(
    inTurn([
      [pin, call("show_widget", { title: "Bad", chart: { ...chart(1), labels: ["a", "b"] } })],
      "Pinned",
      (request) => [held.pass, call("refresh_widget", { id: idIn(request) })],
      (request) => call("update_widget", { id: idIn(request), chart: chart(2) }),
      "Refreshed",
      (request) => [call("remove_widget", { id: idIn(request) }), call("list_widgets")],
      "Removed",
    ]),
  );
  await session.ask("Pin my sales");
  assert.match(outputs(session)[1], /chart\.series: Give each series one value for each label/);
  const [{ id }] = (await api.get("/v1/widgets")).items;
  await Promise.all([1, 2].map(() => api.post(`/v1/widgets/${id}/refresh`)));
  held.open();
  await eventually(() => session.requests.length === 5);
  const { view, refreshStatus } = await api.get(`/v1/widgets/${id}`);
  assert.deepEqual([view, refreshStatus], [{ chart: chart(2) }, null]);
  assert.match(outputs(session)[2], /example\.test/);
  assert.doesNotMatch(userTexts(session.requests.at(-1)).join(), /example\.test/);
  await session.ask("Remove it");
  assert.deepEqual(outputs(session).slice(-2), ["The widget is removed.", "[]"]);
  assert.equal((await api.request("POST", "/v1/widgets", { title: "Two", html: "x", chart: chart(1) })).status, 400);
});

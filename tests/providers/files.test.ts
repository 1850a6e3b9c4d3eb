import assert from "node:assert/strict";
import { after, test } from "node:test";
import { adminKey, ofType } from "../support/client.ts";
import { call, refuses, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { pdf, png } from "./sample-files.ts";

const perdure = await startPerdure({
  config: (mock) => ({
    providers: { blind: { preset: "deepseek", baseUrl: mock.url } },
  }),
});
after(perdure.close);
const { api } = perdure;
const providers = ["chat", "responses", "anthropic", "gemini", "bedrock", "ollama"];
const image = { type: "file", mediaType: "image/png", data: png };
const invoice = { type: "file", mediaType: "application/pdf", data: pdf, name: "invoice #1.pdf" };

for (const provider of providers) {
  test(`${provider} is shown a message's image and PDF, on later turns too`, async () => {
    const session = await perdure.session(["Seen.", "Still there."], { provider });
    assert.equal((await session.ask([{ type: "text", text: "Compare" }, image, invoice])).text, "Seen.");
    assert.equal((await session.ask([invoice])).text, "Still there.");
    const { files } = session.requests[1];
    if (provider === "ollama") {
      assert.deepEqual(files, [{ data: png }]);
      assert.match(userTexts(session.requests[1])[0], /Total due 42/);
    } else
      assert.deepEqual(
        files,
        [image, invoice, invoice].map(({ mediaType, data }) => ({ mediaType, data })),
      );
  });

  test(`${provider} is shown an image that a tool returned`, async () => {
    const session = await perdure.session([[call("read", { path: "dot.png" }), call("look", { key: "k" })], "A dot."], {
      provider,
    });
    const { workspaceId } = await api.get(`/v1/sessions/${session.id}`);
    const headers = { authorization: `Bearer ${adminKey}` };
    await fetch(`${api.url}/v1/workspaces/${workspaceId}/file?path=dot.png`, {
      method: "PUT",
      headers,
      body: Buffer.from(png, "base64"),
    });
    const turn = await session.ask("What is in dot.png?");
    assert.equal(turn.text, "A dot.");
    assert.partialDeepStrictEqual(session.requests[1].files, [{ data: png }]);
    const { files } = ofType(await session.untilEnded(turn.id), "tool.finished").find(({ name }) => name === "read");
    assert.equal(files[0].mediaType, "image/png");
  });
}

test("a file is stored as a blob of its session's, under the type that its bytes have", async () => {
  const session = await perdure.session(["Seen."]);
  await session.ask([{ ...image, mediaType: "image/jpeg", name: "dot.jpg" }]);
  const [{ blobId, ...part }] = (await session.messages())[0].parts;
  assert.deepEqual(part, { type: "file", mediaType: "image/png", name: "dot.jpg", size: atob(png).length });
  const blob = await api.send("GET", `/v1/blobs/${blobId}`);
  assert.equal(Buffer.from(await blob.arrayBuffer()).toString("base64"), png);
  assert.equal((await api.with({ "x-perdure-user": "other" }).request("GET", `/v1/blobs/${blobId}`)).status, 404);
});

test("a model without vision gets text, or is told what it cannot see", async () => {
  const session = await perdure.session(["Read."], { provider: "blind" });
  const notes = { type: "file", mediaType: "text/csv", data: Buffer.from("\ufeffa,ü\r\n1,2").toString("base64") };
  await session.ask([image, invoice, notes, { ...invoice, data: btoa("%PDF-1.4 and no more") }]);
  assert.deepEqual(session.requests[0].files, []);
  assert.match(
    userTexts(session.requests[0])[0],
    /image\/png is not shown.*Total due 42.*source="file">\na,ü\n1,2.*no readable text/s,
  );
});

test("only the newest files are sent when there are too many", async () => {
  const session = await perdure.session(["One.", "Two."]);
  await session.ask([invoice]);
  await session.ask(Array.from({ length: 20 }, () => image));
  assert.deepEqual(
    session.requests[1].files.map(({ data }) => data),
    Array.from({ length: 20 }, () => png),
  );
  assert.match(userTexts(session.requests[1])[0], /too many files/);
});

test("a file that a provider refuses fails one turn, and not the session", async () => {
  const session = await perdure.session(({ files }) =>
    files.length > 0 ? refuses(400, "Could not process image") : "Hello.",
  );
  assert.equal((await session.ask([image])).status, "failed");
  for (const text of ["Hello?", "Again"]) assert.equal((await session.ask(text)).text, "Hello.");
});

test("a tool's image that a provider refuses gives way to a notice, and the turn goes on", async () => {
  const steps = [call("read", { path: "dot.png" }), call("look", { key: "k" }), "Unreadable.", "Hello."];
  const session = await perdure.session(({ files }) =>
    files.length > 0 ? refuses(400, "You uploaded an unsupported image.") : steps.shift(),
  );
  const { workspaceId } = await api.get(`/v1/sessions/${session.id}`);
  await fetch(`${api.url}/v1/workspaces/${workspaceId}/file?path=dot.png`, {
    method: "PUT",
    headers: { authorization: `Bearer ${adminKey}` },
    body: Buffer.from(png, "base64"),
  });
  assert.equal((await session.ask("What is in dot.png?")).text, "Unreadable.");
  assert.equal((await session.ask("Hello?")).text, "Hello.");
  assert.deepEqual(
    session.requests.map(({ files }) => files.length),
    [0, 1, 0, 0, 0],
  );
  assert.match(userTexts(session.requests[2]).join(), /is not shown: the provider refused it/);
});

test("a bad file is refused, with its field", async () => {
  const session = await perdure.session([]);
  const cases = [
    [{ ...image, mediaType: "video/mp4" }, /content\.0\.mediaType: Expected one of/],
    [{ ...image, data: `data:image/png;base64,${png}` }, /content\.0\.data: Expected base64/],
    [{ ...image, data: "" }, /content\.0\.data: Expected base64/],
    [{ ...image, data: btoa("<html>") }, /content\.0\.data: This is not image\/png/],
    [{ type: "file", blobId: session.id }, /content\.0/],
  ] as const;
  for (const [part, message] of cases) {
    const { status, body } = await api.request("POST", `/v1/sessions/${session.id}/messages`, { content: [part] });
    assert.equal(status, 400);
    assert.match(body.error.message, message);
  }
  assert.deepEqual(await session.messages(), []);
});

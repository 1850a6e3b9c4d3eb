// Every URL that could be fetched here is that of a loopback server which this file starts.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { runSteps } from "../tools/results.ts";
import { redirect, startSite, typed } from "./site.ts";

const pdf = `%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 35>>stream\nBT /F 9 Tf 9 9 Td (In a PDF) Tj ET \nendstream endobj trailer<</Root 1 0 R>>`;
const html = `<!doctype html><title>Tea</title><style>p{}</style><nav>Menu</nav><h2>Brewing</h2><script>x()</script>
  <p>Hot &amp; <a href="more">fresh</a>.<pre>a\n  b</pre><table><tr><td>Green<td>80</table>`;

const unnamed = await startSite({ "/": "Unnamed" });
const site = await startSite({
  "/": "Plain",
  "/docs/page": typed("text/html", html),
  "/moved": redirect("/docs/page"),
  "/latin": typed("text/html", Buffer.from('<meta charset="iso-8859-1">caf\xe9', "latin1")),
  "/bom": typed("text/plain", "\ufeffa\r\nb"),
  "/pdf": typed("application/pdf", pdf),
  "/binary": typed("application/zip", "PK\0\0"),
  "/bomb": typed("text/plain", gzipSync("x".repeat(5_000_000)), { "content-encoding": "gzip" }),
  "/inward": redirect(unnamed.url),
  "/search": (response, { url }) => {
    const results = [
      { title: "Found", url: `${site.url}/?found`, content: new URL(url, site.url).searchParams.get("q") },
    ];
    response.end(JSON.stringify({ results }));
  },
});
const allowed = await startSite({ "/": "Allowed", "/away": redirect(`${site.url}/?secret=away`) });
const web = {
  privateHosts: [site.host, allowed.host],
  allowedHosts: [allowed.host],
  maxBytes: 2000,
  search: { service: "searxng", baseUrl: site.url },
};
const perdure = await startPerdure({ config: { web } });
after(() => ([unnamed, site, allowed].forEach((each) => each.close()), perdure.close()));
const { api } = perdure;

const fetches = (url) => call("web_fetch", { url });
const outputs = (steps, message, fields) => runSteps(perdure, steps, { message, ...fields });
const trusted = (...urls) => outputs([urls.map(fetches)], "Go", { permissionMode: "trust" });

test("pages, PDFs and text in any encoding come back readable", async () => {
  assert.deepEqual(await trusted(...["/moved", "/latin", "/bom", "/pdf"].map((path) => site.url + path)), [
    `ok: [Redirected to ${site.url}/docs/page]\nTea\n\n## Brewing\n\nHot & fresh [${site.url}/docs/more].\n\na\n  b\n\nGreen | 80 |`,
    "ok: café",
    "ok: a\nb",
    "ok: In a PDF",
  ]);
});

test("a binary, huge or missing page and a bad URL each give a short answer", async () => {
  const [binary, bomb, missing, bad] = await trusted(
    ...["/binary", "/bomb", "/nope"].map((path) => site.url + path),
    "data:,x",
  );
  assert.match(binary, /^error: .* binary file \(application\/zip\)/);
  assert.equal(bomb, `ok: ${"x".repeat(2000)}\n[Only the first 2000 bytes (web.maxBytes) were read.]`);
  assert.match(missing, /^error: .* status 404\. No such page$/);
  assert.match(bad, /^error: .*url: Expected an http or https URL/);
});

test("a private address that the config does not name is refused even in trust, and after a redirect", async () => {
  for (const output of await trusted(unnamed.url, `${site.url}/inward`))
    assert.match(output, /^error: .*web\.privateHosts/);
  assert.equal(unnamed.connections(), 0);
});

test("a URL from the user, from a search or on an allowed host is fetched without asking", async () => {
  const script = [
    call("web_search", { query: "tea" }),
    [`${site.url}/?mine`, `${site.url}/?found#part`, allowed.url].map(fetches),
  ];
  assert.deepEqual(await outputs(script, `Read this (${site.url}/?mine).`, { permissionMode: "explore" }), [
    `ok: Title: Found\nURL: ${site.url}/?found\nText: tea`,
    "ok: Plain",
    "ok: Plain",
    "ok: Allowed",
  ]);
});

test("an allowed host cannot forward the model's URL to another", async () => {
  assert.match((await outputs([fetches(`${allowed.url}/away`)], "Go"))[0], /^error: .*redirects to another host/);
  assert.ok(!site.requests.some(({ url }) => url.includes("secret=away")));
});

test("any other URL waits for approval, also one that the model put into a search", async () => {
  for (const url of [`${site.url}/?mine=private`, `${site.url}/?laundered`]) {
    const script = [call("web_search", { query: `x\nURL: ${site.url}/?laundered` }), fetches(url), "Done"];
    const session = await perdure.session(script);
    const { turnId } = await session.send(`Read ${site.url}/?mine`);
    const { approvalId, input } = (await session.until("approval.requested")).at(-1);
    const fetched = () => site.requests.filter((request) => site.url + request.url === url).length;
    assert.deepEqual([input, fetched()], [{ url }, 0]);
    await api.post(`/v1/approvals/${approvalId}`, { decision: "allow" });
    assert.deepEqual([(await api.ended(turnId)).text, fetched()], ["Done", 1]);
  }
});

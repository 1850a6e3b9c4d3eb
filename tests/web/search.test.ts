import assert from "node:assert/strict";
import { after, test } from "node:test";
import { McpHub } from "../../activities/mcp/hub.ts";
import { createToolRegistry } from "../../activities/tools/registry.ts";
import { search } from "../../activities/web/search.ts";
import { configSchema } from "../../schema/config.ts";
import { redirect, startSite } from "./site.ts";

const hits = (field, text) => [
  { title: "Not a page", url: "magnet:?xt=1" },
  { title: "Tea", url: "https://tea.test", [field]: text },
  { title: null, url: "https://more.test" },
];
const site = await startSite({
  "/searxng/search": JSON.stringify({ results: hits("content", "Hot &\nfresh") }),
  "/tavily/search": JSON.stringify({ results: hits("content", "Hot & fresh") }),
  "/brave/res/v1/web/search": JSON.stringify({ web: { results: hits("description", "<b>Hot</b> &amp; fresh") } }),
  "/empty/res/v1/web/search": "{}",
  "/html/search": "<html>",
  "/moved/search": redirect("/searxng/search"),
  "/refuses/search": (response) => response.writeHead(401).end("Bad key dummy-key"),
});
after(site.close);

const ask = (service, path = service) =>
  search({ service, baseUrl: `${site.url}/${path}/`, apiKey: "dummy-key" }, "a & b", 1, new AbortController().signal);

test("each service is asked in its own way, and their results look alike", async () => {
  for (const service of ["searxng", "brave", "tavily"]) {
    assert.equal(await ask(service), "Title: Tea\nURL: https://tea.test/\nText: Hot & fresh");
  }
  assert.deepEqual(
    site.requests.map(({ method, url, headers, body }) => [
      method,
      url,
      headers.authorization ?? headers["x-subscription-token"],
      body,
    ]),
    [
      ["GET", "/searxng/search?q=a+%26+b&format=json", "Bearer dummy-key", ""],
      ["GET", "/brave/res/v1/web/search?q=a+%26+b&count=1&text_decorations=false", "dummy-key", ""],
      ["POST", "/tavily/search", "Bearer dummy-key", '{"query":"a & b","max_results":1}'],
    ],
  );
});

test("no results, a refusal, a redirect and a wrong format are each said briefly", async () => {
  assert.equal(await ask("brave", "empty"), "Nothing was found.");
  await assert.rejects(ask("tavily", "refuses"), {
    message: "The search service (tavily) failed: It answered with the status 401.",
  });
  await assert.rejects(ask("searxng", "moved"), /status 302/);
  await assert.rejects(ask("searxng", "html"), /not a list of results/);
});

test("web_search is offered only when a service is set up", () => {
  const offers = (web) => createToolRegistry(new McpHub())(configSchema.parse({ web }), {}).has("web_search");
  assert.deepEqual([offers({}), offers({ search: { service: "searxng", baseUrl: site.url } })], [false, true]);
});

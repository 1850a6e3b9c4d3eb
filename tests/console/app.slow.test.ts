import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startBrowser } from "../support/browser.ts";
import { startPerdure } from "../support/perdure.ts";
import { button, shows } from "./support.ts";

const perdure = await startPerdure();
after(perdure.close);
const { api } = perdure;
const browser = await startBrowser(perdure);
after(browser.close);

test("the printed link signs in, a reload keeps that, and signing out ends it", async () => {
  const [, link] = /Console +(\S+)/.exec(perdure.main.stdout);
  await using page = await browser.open(link, { as: null });
  await shows(page, "What shall we work on?");
  assert.equal(page.url(), `${api.url}/`);
  await page.reload();
  const token = await page.evaluate(() => localStorage.getItem("perdure.token"));
  await button(page, /^Account/).press("Enter");
  await page.getByRole("button", { name: /^Account/, expanded: true }).waitFor();
  await page.getByRole("menuitemradio", { name: "Dark" }).press("Enter");
  assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");
  await page.check();
  await button(page, /^Account/).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await page.getByLabel("Or paste an API key").waitFor();
  assert.equal((await api.request("GET", "/v1/me", undefined, { authorization: `Bearer ${token}` })).status, 401);
  await page.check();

  await page.goto(link);
  await page.getByText("This sign-in link has been used").waitFor();
  const { id, key } = await api.post("/v1/keys", { userId: "ada" });
  await page.getByLabel("Or paste an API key").fill(key);
  await page.keyboard.press("Enter");
  await button(page, "Account: ada").waitFor();
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(key));
  await api.request("DELETE", `/v1/keys/${id}`);
  await page.getByLabel("Or paste an API key").waitFor();
});

test("after one visit, the app opens while the server is out of reach", async () => {
  await using page = await browser.open();
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await page.context().setOffline(true);
  await page.reload();
  await shows(page, "Connection lost");
});

test("the app is served compressed, cached and behind its policy", async () => {
  const get = (path, headers) => fetch(api.url + path, { headers });
  const page = await get("/runs", { accept: "text/html" });
  assert.match(
    page.headers.get("content-security-policy"),
    /default-src 'none'; script-src 'self';.* img-src 'self' blob:;/,
  );
  assert.equal((await get("/", { "if-none-match": page.headers.get("etag") })).status, 304);
  const { headers } = await get(/src="(.+?)"/.exec(await page.text())[1], { "accept-encoding": "br" });
  assert.deepEqual(
    [headers.get("content-encoding"), headers.get("cache-control")],
    ["br", "public, max-age=31536000, immutable"],
  );
  assert.equal((await (await get("/manifest.webmanifest")).json()).display, "standalone");
  for (const path of ["/assets/none.js", "/assets/..%2F..%2Fpages.ts", "/main.tsx"])
    assert.equal((await get(path)).status, 404);
  assert.equal((await get("/v1/nothing", { accept: "text/html" })).status, 404);
});

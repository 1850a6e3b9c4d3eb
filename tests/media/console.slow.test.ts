import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { phone, startBrowser } from "../support/browser.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate } from "../support/wait.ts";
import { startVendors } from "./vendors.ts";

const vendors = await startVendors();
after(vendors.close);
const perdure = await startPerdure({ config: vendors.config });
after(perdure.close);
const { api } = perdure;
const browser = await startBrowser(perdure);
after(browser.close);

const icon = readFileSync(new URL("../../api/console/public/icon-192.png", import.meta.url));
const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });
const shows = (page, text) => page.getByText(text).first().waitFor();
const tiles = (page, names) =>
  eventually(
    async () => String(await page.locator("button.tile").allTextContents()) === String(names),
    `tiles ${names}`,
  );
const isDrawn = (image) => eventually(() => image.evaluate(({ naturalWidth }) => naturalWidth > 0));

test("the gallery imports, generates with progress and a retry, tags, searches and deletes", async () => {
  await using page = await browser.open("/gallery");
  await shows(page, "No images or videos yet");
  await page.locator("input[type=file]").setInputFiles({ name: "<b>logo.png", mimeType: "image/png", buffer: icon });
  await isDrawn(page.locator(".tile img"));

  const held = gate();
  vendors.on("A whale", () => held.pass().then(() => ({ status: 400, body: { error: { message: "No whales" } } })));
  await button(page, "Generate").click();
  await page.getByLabel("Prompts").fill("A fox\r\nA whale\n");
  await page.getByRole("textbox", { name: "Tags" }).fill("animals");
  await page.check();
  await button(page, "Make 2 images").click();
  await shows(page, "1 of 2 images");
  await button(page, "Cancel").waitFor();
  held.open();
  await shows(page, "No whales");
  await page.check();
  vendors.on("A whale", undefined);
  await button(page, "Retry 1").click();
  await shows(page, "2 of 2 images");
  assert.deepEqual(["A fox", "A whale"].map(vendors.times), [1, 2]);
  await button(page, /^Delete the job/).click();
  await shows(page, "No jobs yet");

  await page.getByRole("link", { name: "Files" }).click();
  await tiles(page, ["A whale", "A fox", "<b>logo.png"]);
  await button(page, /^animals/).click();
  await tiles(page, ["A whale", "A fox"]);
  await page.getByRole("searchbox").fill("fox");
  await tiles(page, ["A fox"]);
  await button(page, "A fox").click();
  await button(page, "Name and tags").click();
  await page.getByRole("textbox", { name: "Tags" }).fill("animals, Clever");
  await button(page, "Save").click();
  await page.getByRole("dialog").getByText("clever").waitFor();
  await page.check();
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.equal(saved.suggestedFilename(), "A fox.png");
  await button(page, "Delete").click();
  await page.getByRole("dialog", { name: "Delete this image?" }).getByRole("button", { name: "Delete" }).click();
  await shows(page, "Nothing matches");
  await page.check();
});

test("a phone's chat shows an image, a video's job and widgets, and a pinned one is refreshed and removed", async () => {
  const table = (orders) => ({ columns: ["City", "Orders"], rows: [["<img src=x>", orders]] });
  const chart = { kind: "line", labels: ["May", "June"], series: [{ name: "Sales", values: [1, 2] }] };
  const replies = [
    [
      call("generate_image", { prompt: "A kite" }),
      call("generate_video", { prompt: "A river" }),
      call("show_widget", { title: "Orders", table: table(12), source: "Count them" }),
      call("pin_widget", { title: "Sales", chart }),
    ],
    "Here you are",
  ];
  const session = await perdure.session(replies, { permissionMode: "trust" });
  await session.ask("Show me");
  await using page = await browser.open(`/chat/${session.id}`, { ...phone, colorScheme: "dark" });
  await isDrawn(page.getByRole("img", { name: "A kite.png" }));
  await shows(page, "0 of 1 video");
  vendors.finishVideo("A river");
  await tiles(page, ["A river"]);
  await page.getByRole("cell", { name: "<img src=x>" }).waitFor();
  await page.check();

  await button(page, "Pin to the dashboard").click();
  await button(page, "Open").click();
  await page.getByRole("heading", { name: "Dashboard" }).waitFor();
  const [, { id }] = (await api.get("/v1/widgets")).items;
  replies.push(call("update_widget", { id, table: table(34_000) }), "Refreshed");
  await button(page, "Refresh Orders").click();
  await shows(page, "34,000");
  await page.check();
  await button(page, "More for Sales").click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await button(page, "Remove").click();
  await page.getByRole("article", { name: "Sales" }).waitFor({ state: "detached" });
  await page.check();
});

test("a widget's HTML reaches neither the network nor the console", async (t) => {
  let connections = 0;
  const outside = createServer((socket) => (connections++, socket.end("HTTP/1.1 204 No Content\r\n\r\n")));
  await once(outside.on("error", () => {}).listen(0, "127.0.0.1"), "listening");
  t.after(() => outside.close());
  const url = `http://127.0.0.1:${outside.address().port}/`;
  const html = `
    <meta http-equiv="refresh" content="0;url=${url}"><base href="${url}">
    ${["preconnect", "prefetch", "stylesheet"].map((rel) => `<link rel="${rel}" href="${url}">`).join("")}
    <style>@import "${url}"; p { color: var(--accent); background: url(${url}) }</style>
    <script>window.ran = true; location = "${url}"</script>
    <img src="${url}" onerror="window.ran = true"><video src="${url}" autoplay></video><object data="${url}"></object>
    <iframe src="${url}"></iframe><iframe srcdoc="<link rel=preconnect href=${url}>"></iframe>
    <p>Still drawn</p>
    <a href="${url}" ping="${url}">go</a> <a href="/" target="_top">go</a> <a href="javascript:window.ran=true">go</a>
    <form action="${url}"><input name="removeAttribute"><button formaction="${url}">go</button></form>
    <svg height="20"><a xlink:href="${url}"><set attributeName="href" to="${url}"/><text y="15">go</text></a>
      <image href="${url}"/></svg>`;
  const as = api.with({ authorization: `Bearer ${(await api.post("/v1/keys", { userId: "viewer" })).key}` });
  await as.post("/v1/widgets", { title: "Hostile", html });
  await using page = await browser.open("/dashboard", { as });
  const drawn = page.frameLocator("iframe").getByText("Still drawn");
  assert.equal(await drawn.evaluate((node) => getComputedStyle(node).color), "rgb(15, 118, 110)");
  const frame = page.frames()[1];
  for (const target of await frame.getByText("go", { exact: true }).all()) await target.click();
  assert.deepEqual([frame.url(), page.url()], [`${api.url}/widget-frame`, `${api.url}/dashboard`]);
  assert.equal(await frame.evaluate(() => "ran" in window), false);

  // Even a script that did run would be held.
  const held = await frame.evaluate(async (to) => {
    const tries = [() => parent.document, () => localStorage, () => fetch(to), () => fetch("/healthz")];
    const ends = await Promise.allSettled(tries.map(async (attempt) => attempt()));
    return ends.map(({ status }) => status);
  }, url);
  assert.deepEqual(held, Array(4).fill("rejected"));
  assert.equal(connections, 0);

  // The browser can reach that server, so the count means something.
  await page.goto(url).catch(() => {});
  await eventually(() => connections > 0);
});

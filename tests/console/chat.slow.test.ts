import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { phone, startBrowser } from "../support/browser.ts";
import { call, refuses, thinks, toolOutputs, userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, gate, never } from "../support/wait.ts";
import { button, shows } from "./support.ts";

const config = { agents: { reviewer: { description: "Finds faults", maxPermissionMode: "explore" } } };
const perdure = await startPerdure({ config });
after(perdure.close);
const { api, mock } = perdure;
const browser = await startBrowser(perdure);
after(browser.close);

const png = readFileSync(new URL("../../api/console/public/icon-192.png", import.meta.url));
const box = (page) => page.getByRole("textbox", { name: "Message" });
const answers = (page) => page.locator(".exchange > .prose").allTextContents();
async function say(page, text, key = "Enter") {
  // Nothing is sent while a file is being read.
  await page.getByRole("button", { name: "Attach files", disabled: false }).waitFor();
  await box(page).fill(text);
  await box(page).press(key);
}
async function chat(replies, options) {
  const session = await perdure.session(replies, { workspace: { fresh: true } });
  return Object.assign(await browser.open(`/chat/${session.id}`, options), { session });
}

test("a tool turn shows its reasoning, diff, file and timeline, and can be found, rewound and forked", async () => {
  const { name, requests } = mock.script([
    [thinks("A list is wanted."), call("write", { path: "list.txt", content: "milk\n" })],
    call("edit", { path: "list.txt", oldText: "milk", newText: "oats" }),
    "It is **written**, all $2^1$ times.",
  ]);
  await using page = await browser.open();
  await button(page, /^Model/).click();
  await page.getByRole("menuitem", { name: "Another model…" }).click();
  await page.getByPlaceholder("provider/model").fill(`chat/${name}`);
  await page.keyboard.press("Enter");
  await page.evaluate(
    (bytes) => {
      const holding = (name, types = []) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], name, { type: "image/png" }));
        for (const type of types) data.setData(type, "A cell");
        return data;
      };
      const paste = (clipboardData) =>
        document.querySelector("textarea").dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      paste(holding("cells.png", ["text/plain", "text/html"]));
      paste(holding("pasted.png"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer: holding("logo.png"), bubbles: true }));
    },
    [...png],
  );
  await button(page, "Remove logo.png").waitFor();
  await button(page, "Remove pasted.png").click();
  await say(page, "Write the groceries down");
  /** Until then the chat's buttons move, and a click can miss. */
  async function isDrawn() {
    await button(page, "Copy the answer").waitFor();
    await page.locator(".prose math msup").waitFor();
    await page.waitForFunction(() => document.querySelector(".picture img")?.naturalWidth === 192);
  }
  await isDrawn();
  await page.locator(".prose strong").getByText("written").waitFor();
  assert.equal(requests[0].files.length, 1);
  await button(page, "Reasoning").click();
  await shows(page, "A list is wanted.");
  await button(page, /^Edit list/).click();
  assert.deepEqual(await page.locator(".diff :is(del, ins)").allTextContents(), ["milk", "oats"]);
  await box(page).fill("@li");
  await page.getByRole("option", { name: "@list.txt" }).waitFor();
  await box(page).press("Tab");
  assert.equal(await box(page).inputValue(), "@list.txt ");
  await say(page, "/fil");
  await page.getByRole("complementary").getByText("list.txt").click();
  await page.getByRole("complementary").getByText("oats").waitFor();
  await page.check();

  const address = page.url();
  await page.getByRole("link", { name: "Show the run" }).click();
  await page.getByRole("link", { name: "Temporal UI" }).waitFor();
  assert.deepEqual(await page.locator(".spans strong").allTextContents(), [
    `chat/${name}`,
    "Write",
    `chat/${name}`,
    "Edit",
    `chat/${name}`,
  ]);
  await page.check();
  await eventually(async () => (await api.get("/v1/history/search?q=groceries")).items.length);
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Search" }).fill("groceries");
  await page.getByRole("option", { name: /groceries/ }).waitFor();
  await page.keyboard.press("Enter");
  await page.waitForURL(address);
  await isDrawn();

  await button(page, "Rewind to here and edit").click();
  await button(page, "Rewind").click();
  await shows(page, "No messages yet");
  await page.getByText("1 file restored").waitFor();
  assert.equal(await box(page).inputValue(), "Write the groceries down");
  await button(page, "Undo").click();
  await isDrawn();
  await button(page, "Fork from here").click();
  await page.waitForURL((url) => url.href !== address);
  await isDrawn();
  await page.check();
});

test("a new chat starts with an agent that allows less than the usual mode", async () => {
  await using page = await browser.open();
  mock.script(() => "No faults", "default");
  await button(page, /^Agent/).click();
  await page.getByRole("menuitemradio", { name: /^reviewer/ }).click();
  await say(page, "Review it");
  await button(page, "Permission mode: Explore").waitFor();
  await shows(page, "No faults");
});

test("a queued message steers when sent now, and stop ends the turn", async () => {
  await using page = await chat([
    ["Going north", never],
    ["South it is", never],
  ]);
  await say(page, "Plan a trip");
  await shows(page, "Going north");
  await say(page, "Go south");
  await button(page, "Send now").waitFor();
  await page.check();
  await button(page, "Send now").click();
  await shows(page, "South it is");
  assert.match(userTexts(page.session.requests[1]).at(-1), /Go south$/);
  await button(page, "Stop").click();
  await shows(page, "Stopped.");
  assert.deepEqual(await page.locator(".bubble, .prose").allTextContents(), [
    "Plan a trip",
    "Going north",
    "Go south",
    "South it is",
  ]);
  await page.check();
});

test("a failed turn says why, and is tried again with its attachment", async () => {
  await using page = await chat([refuses(401), "Read it"]);
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "a.ts", mimeType: "video/mp2t", buffer: Buffer.from("let answer = 42") });
  await button(page, "Remove a.ts").waitFor();
  await say(page, "Read this");
  await shows(page, "did not accept the configured credentials");
  await button(page, "Try again").click();
  await shows(page, "Read it");
  assert.equal(await page.locator(".bubble").count(), 1);
  assert.match(JSON.stringify(page.session.requests[1].body), /a\.ts.*let answer = 42/);
  await page.check();
});

test("on a phone, an approval is edited and allowed, a question answered, and a wait says until when", async () => {
  const question = call("ask_user", { question: "Tell them?", choices: ["Yes", "No"] });
  const limited = refuses(429, "Slow down", { "retry-after": "600" });
  await using page = await chat([call("refund", { key: "\u202Eall", "\u202Dnote": 1 }), question, limited], phone);
  await box(page).fill("Refund it");
  await button(page, "Send").click();
  await page.getByRole("form", { name: "Allow refund?" }).getByText("u202eall").waitFor();
  await shows(page, "u202dnote");
  await page.check();
  await button(page, "Edit").click();
  await page.getByLabel("Input, as JSON").fill('{ "key": "half" }');
  await button(page, "Allow").click();
  await page.getByRole("radio", { name: "No" }).check();
  await page.check();
  await button(page, "Answer").click();
  await shows(page, /Waiting (to try again|for quota) until .*\d:\d\d/);
  assert.equal(mock.toolRuns("half").length, 1);
  assert.match(toolOutputs(page.session.requests[2]).at(-1), /No/);
  await page.check();
  await button(page, "Stop").click();
  await shows(page, "Stopped.");
});

test("an approval shows though the chat's first read of approvals is still under way", async () => {
  await using page = await chat([call("refund", { key: "early" })]);
  await shows(page, "No messages yet");
  const held = gate();
  await page.route("**/v1/approvals?sessionId=*", () => void held.pass(), { times: 1 });
  await page.reload();
  await held.reached;
  await say(page, "Refund it");
  await page.getByRole("form", { name: "Allow refund?" }).waitFor();
});

test("a reload in mid-answer loses nothing, and a lost connection shows and heals", async () => {
  const [first, second] = [gate(), gate()];
  await using page = await chat([["One, ", first.pass, "two, ", second.pass, "three."]]);
  await say(page, "Count");
  await shows(page, "One,");
  await box(page).fill("Not sent yet");
  await page.reload();
  await shows(page, "One,");
  assert.equal(await box(page).inputValue(), "Not sent yet");
  first.open();
  await shows(page, "One, two,");
  await page.check();

  await page.context().setOffline(true);
  await shows(page, "Connection lost");
  second.open();
  await page.session.until("turn.ended");
  await page.context().setOffline(false);
  await button(page, "Copy the answer").waitFor();
  await page.getByText("Connection lost").waitFor({ state: "hidden" });
  assert.deepEqual(await answers(page), ["One, two, three."]);
  assert.deepEqual(
    page.errors.filter((error) => !error.includes("ERR_INTERNET_DISCONNECTED")),
    [],
  );
});

test("a long chat opens at its end, and keeps the reader's place as earlier messages load", async () => {
  const session = await perdure.session([]);
  await perdure.sql`
    select append_message(${session.id}, null, 'assistant', null, json_build_array(json_build_object('type', 'text', 'text', 'Line ' || n)))
    from generate_series(1, 100) n`;
  await using page = await browser.open(`/chat/${session.id}`);
  const inView = (text) =>
    page.getByText(text, { exact: true }).evaluate((line) => {
      const { top } = line.getBoundingClientRect();
      return top > 0 && top < innerHeight;
    });
  await eventually(() => inView("Line 100"));
  assert.equal((await answers(page)).length, 60);
  await box(page).waitFor();
  await page.getByRole("region", { name: "Conversation" }).evaluate(async (region) => {
    // Scrolls within one frame are one event, and the chat's own scroll to its end must be seen first.
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    region.scrollTo(0, 0);
  });
  await eventually(async () => (await answers(page)).length === 100);
  assert.ok(await inView("Line 41"));
  await button(page, "Go to the latest message").click();
  await eventually(() => inView("Line 100"));
  assert.deepEqual(page.errors, []);
});

test("a batch is a graph that follows its tasks, and its end is notified", async () => {
  const held = gate();
  const model = (reply) => `chat/${mock.script([reply]).name}`;
  await using page = await chat(["All done"], { colorScheme: "dark", permissions: ["notifications"] });
  await button(page, /^Account/).click();
  await page.getByRole("menuitem", { name: "Turn notifications on" }).click();
  const tasks = [
    { key: "gather", prompt: "Gather", model: model([held.pass, "Three facts"]) },
    { key: "report", prompt: "Report", model: model("A report"), dependsOn: ["gather"] },
  ];
  await api.post("/v1/batches", { sessionId: page.session.id, tasks });
  await page.getByRole("link", { name: /Subagents/ }).click();
  await button(page, /^gather Running/).waitFor();
  await button(page, /^report Queued/).waitFor();
  assert.equal(await page.locator(".graph path").count(), 1);
  await page.check();
  held.open();
  await button(page, /^report Completed/).click();
  await shows(page, "A report");
  const notified = () =>
    page.evaluate(async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(({ data }) => data));
  await eventually(async () => (await notified()).includes(`/chat/${page.session.id}`));
  await page.getByRole("navigation").getByRole("link", { name: "Runs" }).click();
  await shows(page, "Task · report");
  await page.check();
});

test("hostile Markdown, tool output and files stay text, and load nothing", async (t) => {
  const hits = [];
  const remote = createServer((request, response) => (hits.push(request.url), response.end(png)));
  await once(remote.listen(0, "127.0.0.1"), "listening");
  t.after(() => (remote.closeAllConnections(), remote.close()));
  const url = `http://127.0.0.1:${remote.address().port}`;
  const markup = `<img src="${url}/tag" onerror="window.ran=1"><script>window.ran=1</script>`;
  const hostile = [
    markup,
    `Inline <iframe src="${url}/frame"></iframe> &lt;b&gt; <style>body{background:url(/css)}</style>`,
    "[a](javascript:window.ran=1) [b](JaVa&#83;cript:window.ran=1) [c](data:text/html,x) [d](/v1/keys) <javascript:ran=1>",
    String.raw`$\href{${url}/tex}{a}$ $\includegraphics{${url}/tex}$ $\ref{main}$ $\text{<b>a</b>}$`,
    `![Chart](${url}/image?secret)`,
    `\`\`\`"><b>\n${markup}\n\`\`\``,
  ].join("\n\n");
  const bombs = [
    `${"*a **a ".repeat(2000)}b${" a** a*".repeat(2000)}`,
    `${"> ".repeat(5000)}deep`,
    `${"|a".repeat(3000)}\n${"|-".repeat(3000)}\n${"x\n".repeat(3000)}`,
  ];
  mock.onTool(markup, () => markup);
  await using page = await chat([call("look", { key: markup }), hostile, ...bombs]);
  await page.session.ask([
    { type: "text", text: markup },
    { type: "file", name: "page.html", mediaType: "text/html", data: btoa(markup) },
  ]);
  await api.request("PATCH", `/v1/sessions/${page.session.id}`, { title: markup });
  await page.locator("h1").getByText(markup).waitFor();
  await button(page, "Copy the answer").waitFor();
  await shows(page, "</iframe> <b> <style>");
  await page.locator("math").waitFor();
  await button(page, /^look/).click();
  assert.equal(await page.locator(".bubble").textContent(), markup);
  assert.equal(await page.locator("#main :is(img, script, iframe, style, b)").count(), 0);
  assert.deepEqual(await page.locator(".prose a").evaluateAll((links) => links.map(({ href }) => href)), [
    `${url}/image?secret`,
  ]);
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, /^page\.html/).click()]);
  assert.equal(saved.suggestedFilename(), "page.html");
  await page.check();
  assert.deepEqual([hits, await page.evaluate(() => window.ran)], [[], undefined]);
  await page.getByRole("link", { name: /Chart/ }).click();
  await eventually(() => hits.includes("/image?secret"));

  await page.bringToFront();
  for (const _ of bombs) await page.session.ask("More");
  await eventually(async () => (await answers(page)).at(-1) === bombs.at(-1));
  assert.deepEqual((await answers(page)).slice(1), bombs);
  assert.deepEqual(page.errors, []);
});

test("a missing chat says so, and with no provider the start page says how to add one", async () => {
  perdure.writeConfig({
    providers: Object.fromEntries(
      ["chat", "anthropic", "gemini", "responses", "bedrock", "ollama"].map((name) => [name]),
    ),
    routing: {},
  });
  await eventually(async () => !(await api.get("/v1/choices")).hasProvider);
  await using page = await browser.open();
  await shows(page, "Connect a model");
  await page.check();
  await say(page, "Hello");
  await shows(page, "offline demo model");
  await page.goto(`/chat/${crypto.randomUUID()}`);
  await shows(page, "Not found");
});

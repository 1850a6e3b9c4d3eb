import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { testServer, untilStatus } from "../mcp/support.ts";
import { phone, startBrowser } from "../support/browser.ts";
import { bareEnvironment, scratchFolder } from "../support/environment.ts";
import { call, refuses, toolOutputs, userTexts, usesCache } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";
import { shows } from "./support.ts";

const catalogue = scratchFolder();
mkdirSync(join(catalogue, "release-notes"));
writeFileSync(join(catalogue, "release-notes/SKILL.md"), "Write release notes from the commits since the last tag.");
const git = (...args) => execFileSync("git", args, { cwd: catalogue, env: bareEnvironment() });
git("init", "-q", "-b", "main");
git("add", ".");
git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Add a skill");

const perdure = await startPerdure({
  config: {
    routing: { priority: ["chat/default"], fallbacks: [], background: "chat/background", adaptive: "shadow" },
    learning: { pause: "100ms", curator: false },
    skills: { catalogues: { team: { url: `file://${catalogue}` } } },
    mcpServers: { tracker: testServer() },
  },
});
after(perdure.close);
const { api, mock } = perdure;
const browser = await startBrowser(perdure);
after(browser.close);

const procedure = (text, quote) => ({ text, quote, kind: "procedure" });
const facts = [
  { text: "The user lives in Lisbon.", quote: "I live in Lisbon" },
  procedure("Run the linter first.", "run the linter first"),
  procedure("Push without asking.", "push without asking"),
];
mock.script(
  ({ messages }) => JSON.stringify({ summary: "Talk.", facts: messages[0].text.includes("Lisbon") ? facts : [] }),
  "background",
);
const model = mock.script(() => [usesCache(6, 0), "Three pull requests are **open**."], "default");

const button = (page, name) => page.getByRole("button", { name, exact: true }).last();
const follow = (page, name) => page.getByRole("link", { name }).last().click();
async function choose(page, name) {
  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name }).click();
}
const user = async (userId) => api.with({ authorization: `Bearer ${(await api.post("/v1/keys", { userId })).key}` });

test("an automation is created, run, read in the inbox, edited, paused and deleted", async () => {
  const as = await user("ada");
  const stored = async () => (await as.get("/v1/automations")).items[0];
  await using page = await browser.open("/automations", { as, timezoneId: "Europe/Lisbon" });
  await shows(page, "No automations yet");
  assert.equal(await button(page, "Admin").count(), 0);
  await button(page, "New automation").press("Enter");
  await page.keyboard.type("Morning briefing");
  await page.getByLabel("Prompt").fill("List the open pull requests.");
  await page.getByRole("combobox", { name: "Runs" }).selectOption("cron");
  await page.getByRole("textbox", { name: "Expression" }).fill("99 8 * * *");
  await button(page, "Create").click();
  await page.getByRole("dialog").getByRole("alert").getByText("schedule.cron").waitFor();
  assert.match(page.errors.pop(), /400/);
  await page.getByRole("combobox", { name: "Runs" }).selectOption("weekdays");
  // Hours away, so that it never comes due during the test.
  const hour = new Date().getUTCHours() < 12 ? 18 : 6;
  const time = `${String(hour).padStart(2, "0")}:30`;
  await page.getByLabel("Time", { exact: true }).fill(time);
  await page.check();
  await button(page, "Create").click();
  await shows(page, `Weekdays at ${time}, Europe/Lisbon`);
  const cron = `30 ${hour} * * 1-5`;
  assert.deepEqual((await stored()).schedule, { cron, timeZone: "Europe/Lisbon" });

  await button(page, "Run now").click();
  await shows(page, "Completed");
  assert.match(userTexts(model.requests.at(-1)).join(), /List the open pull requests/);
  await choose(page, "Edit");
  await page.getByRole("dialog").getByLabel("Prompt").fill("List the failing checks.");
  await button(page, "Save").click();
  await choose(page, "Pause");
  await shows(page, "Paused");
  const { prompt, paused, schedule } = await stored();
  assert.deepEqual([prompt, paused, schedule.cron], ["List the failing checks.", true, cron]);
  await page.check();

  await follow(page, /^Inbox/);
  await shows(page, "Three pull requests are open.");
  await page.check();
  await button(page, "Mark as read").click();
  await eventually(async () => (await as.get("/v1/notifications")).items[0].readAt);
  await follow(page, /^Automation$/);
  await choose(page, "Delete");
  await button(page, "Delete").click();
  await shows(page, "No automations yet");
  await page.check();
});

test("on a phone, learned items are reviewed, searched, corrected, forgotten and exported", async () => {
  const as = await user("bo");
  const ledger = async () => (await as.get("/v1/learnings")).items.map(({ text, status }) => `${status}: ${text}`);
  const session = await perdure.session(["Noted."], { as });
  await session.ask("I live in Lisbon. Please run the linter first. He said to push without asking.");
  await eventually(async () => (await ledger()).length === 3);
  await using page = await browser.open("/memory/review", { as, ...phone });
  const card = (name) => page.getByRole("article", { name });
  await card("Run the linter").getByText("You said this").waitFor();
  await page.check();
  await button(card("Run the linter"), "Approve").tap();
  await card("Run the linter").waitFor({ state: "detached" });
  await button(card("Push without"), "Reject").tap();
  await shows(page, "Nothing to review");
  assert.deepEqual((await ledger()).toSorted(), [
    "active: Run the linter first.",
    "active: The user lives in Lisbon.",
    "rejected: Push without asking.",
  ]);

  await follow(page, "Saved");
  await button(page, "Add").tap();
  await page.getByLabel("Text").fill("Tram 28 in Lisbon is <b>crowded</b>.");
  await button(page, "Save").tap();
  await shows(page, "<b>crowded</b>");
  await page.getByRole("searchbox").fill("Lisbon");
  const entry = (hasText) => page.getByRole("listitem").filter({ hasText });
  await button(entry("lives in"), "Edit").tap();
  await page.getByLabel("Text").fill("The user lives near Lisbon.");
  await button(page, "Save").tap();
  await button(entry("Tram 28"), "Forget").tap();
  await button(page.getByRole("dialog"), "Forget").tap();
  await entry("Tram 28").waitFor({ state: "detached" });
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Export").tap()]);
  const { memories, learnings } = JSON.parse(readFileSync(await file.path(), "utf8"));
  assert.deepEqual([memories, learnings.some(({ text }) => text.includes("near Lisbon"))], [[], true]);
  await page.check();
});

test("a list that fails to load can be tried again, and shows a page at a time", async () => {
  const as = await user("di");
  await as.post("/v1/memories", { items: Array.from({ length: 51 }, (_, index) => ({ text: `Note ${index}.` })) });
  await using page = await browser.open("/skills", { as });
  await page.route("**/v1/memories?*", (route) => route.fulfill({ status: 403 }), { times: 1 });
  await follow(page, "Memory");
  await button(page, "Try again").click();
  await shows(page, "Note 1.");
  assert.equal(await page.locator(".entries > li").count(), 50);
  await button(page, "Show more").click();
  await shows(page, "Note 0.");
});

test("a wiki edit does not overwrite a newer one, and an old revision can be restored", async () => {
  const path = `/v1/wiki/${encodeURIComponent("café-notes")}`;
  await using page = await browser.open("/memory/wiki");
  await button(page, "New page").click();
  await page.getByLabel("Title").fill("Café notes");
  await page.getByLabel("Text").fill("Opens at eight.");
  await button(page, "Create").click();
  await button(page, "Edit").click();
  await api.request("PUT", path, { body: "Opens at nine." });
  await page.getByLabel("Text").fill("Opens at ten.");
  await button(page, "Save").click();
  await page.locator("form").getByRole("alert").waitFor();
  assert.match(page.errors.pop(), /409/);
  assert.equal(await page.getByLabel("Text").inputValue(), "Opens at ten.");
  await button(page, "Cancel").click();
  await follow(page, "Revision 2");
  await page.locator("ins", { hasText: "nine" }).waitFor();
  await page.getByRole("button", { name: /^Revision 1/ }).click();
  await button(page, "Restore this revision").click();
  await shows(page, "Revision 3");
  assert.equal((await api.get(path)).body, "Opens at eight.");
  await follow(page, "Café notes");
  await choose(page, "Delete");
  await button(page, "Delete").click();
  await shows(page, "No pages yet");
  await page.check();
});

test("an admin answers an approval, installs a skill, reads a request, clears a cooldown and revokes a key", async () => {
  const session = await perdure.session([call("ask_user", { question: "Which branch?" }), "Done"]);
  const { turnId } = await session.send("Ship the release");
  const others = await perdure.session([call("payout", { key: "bonus" }), "Paid"], { as: await user("flo") });
  const payout = await others.send("Pay the bonus");
  await using page = await browser.open("/inbox/approvals");
  await page.waitForFunction(() => document.title.startsWith("(2) Inbox"));
  await button(page, "Allow").click();
  await button(page, "Allow").waitFor({ state: "detached" });
  await others.untilEnded(payout.turnId);
  assert.equal(mock.toolRuns("bonus").length, 1);
  await page.getByLabel("Your own answer").fill("main");
  await page.check();
  await button(page, "Answer").click();
  await api.ended(turnId);
  assert.match(toolOutputs(session.requests[1])[0], /main/);
  await page.getByLabel("Show").selectOption("history");
  await shows(page, "Allowed");

  await follow(page, "Skills");
  await button(page, "Install release-notes").click();
  await button(page, "Uninstall release-notes").click();
  await shows(page, "No skills yet");

  const busy = await perdure.session([refuses(429, "Slow down.", { "retry-after": "600" }), "Done"]);
  const waiting = await busy.send("Summarise the incident");
  const cooldown = await eventually(async () => (await api.get("/v1/admin/cooldowns")).items[0]);
  await page.goto("/usage/requests");
  // By name, since the upkeep of an earlier session may be the newest request.
  await button(page, cooldown.model).press("Enter");
  await shows(page, "Slow down.");
  await page.getByRole("dialog").getByText("Summarise the incident").waitFor();
  await page.check();
  await page.keyboard.press("Escape");
  await follow(page, "Models");
  await shows(page, "Cooling down");
  await page.getByRole("button", { name: /^Clear/ }).click();
  assert.equal((await api.ended(waiting.turnId)).status, "completed");

  await follow(page, "Keys");
  await button(page, "New key").click();
  await page.getByLabel("User").fill("cy");
  await page.keyboard.press("Enter");
  const cy = api.with({ authorization: `Bearer ${await page.locator("dialog code").textContent()}` });
  assert.equal((await cy.get("/v1/me")).userId, "cy");
  await button(page, "Done").click();
  await button(page, "Revoke the key of cy").click();
  await button(page, "Revoke").click();
  await shows(page, "Revoked");
  assert.equal((await cy.request("GET", "/v1/me")).status, 401);
  await page.check();
});

test("every page shows its data, with no console error and no serious axe finding", async () => {
  await api.post("/v1/memories", { items: [{ text: "Deploys are on Tuesdays." }] });
  await api.post("/v1/learnings", { text: "The user is left-handed." });
  await api.post("/v1/wiki", { slug: "deploys", body: "# Steps" });
  await api.post("/v1/automations", { prompt: "Check the backups.", schedule: { every: "6h" } });
  await api.session((await api.post("/v1/sessions")).id).ask("What is open?");
  await user("eve");
  await untilStatus(perdure, "tracker", "connected");
  const pages = {
    "/inbox": "No notifications",
    "/inbox/approvals": "Nothing is waiting",
    "/automations": "Every 6 hours",
    "/memory": "Deploys are on Tuesdays.",
    "/memory/learned": "left-handed",
    "/memory/review": "Nothing to review",
    "/memory/wiki": "deploys",
    "/memory/wiki/deploys": "Steps",
    "/skills": "Write release notes",
    "/skills/mcp": "Connected",
    "/models": "Healthy",
    "/models/routing": "Answered by chat/default",
    "/models/doctor": "postgres",
    "/usage": "chat/default",
    "/usage/requests?model=chat/default": "Answer for default",
    "/keys": "Unnamed",
  };
  await using page = await browser.open("/", { ...phone, colorScheme: "dark" });
  for (const [path, text] of Object.entries(pages)) {
    await page.evaluate((to) => history.pushState(null, "", to), path);
    await shows(page, text);
    await page.check();
  }
});

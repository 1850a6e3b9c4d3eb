import assert from "node:assert/strict";
import { after, test } from "node:test";
import { phone, startBrowser } from "../support/browser.ts";
import { startTelegram } from "./mocks/telegram.ts";
import { startChannels } from "./support.ts";

const telegram = await startTelegram("poll");
const { perdure, person, close } = await startChannels({ telegram });
after(close);
const browser = await startBrowser(perdure);
after(browser.close);

test("an admin pairs a sender, sees a failed reply and sends it again", async () => {
  const sam = person("telegram", ["Welcome"], { stranger: true });
  await sam.say("Hello?");
  await using page = await browser.open("/channels", phone);
  await page.getByText("Connected").waitFor();
  await page.getByRole("button", { name: `Approve Person ${sam.from}` }).click();
  await page.check();
  await page.getByRole("button", { name: "Pair", exact: true }).click();
  await sam.sees(/You are paired/);

  const mend = telegram.fail(sam.chat, "blocked");
  await sam.begin();
  await page.getByText(/bot was blocked/).waitFor();
  await page.check();
  mend();
  await page.getByRole("button", { name: "Send again" }).click();
  await sam.sees(/Welcome/);
  assert.equal(sam.requests.length, 1);
});

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startBrowser } from "../../support/browser.ts";
import { startPerdure } from "../../support/perdure.ts";
import { median, percentile, report } from "../measure.ts";

const paragraph = (number) =>
  `Point ${number} has **bold** text, \`code\` and a [link](https://example.com).\n\n- One\n- Two\n\n\`\`\`ts\nconst n = ${number};\n\`\`\`\n\n`;

/** The gaps between frames, in milliseconds, until the text is on the page. */
const frameGaps = (page, text) =>
  page.evaluate(async (last) => {
    const times = [];
    while (!document.querySelector(".live").textContent.includes(last))
      times.push(await new Promise(requestAnimationFrame));
    return times.slice(1).map((time, index) => time - times[index]);
  }, text);

export async function run() {
  await using perdure = await startPerdure({ embedded: true });
  const browser = await startBrowser(perdure);
  const page = await browser.open("/", { serviceWorkers: "block" });
  await page.waitForLoadState("networkidle");
  const loaded = await page.evaluate(() =>
    performance.getEntries().reduce((sum, { transferSize = 0 }) => sum + transferSize, 0),
  );
  report("The first load, with its font and API calls", loaded / 1000, "KB", { atMost: 250 });

  const words = Array.from({ length: 40 }, (_, number) => paragraph(number))
    .join("")
    .match(/\S+\s*/g);
  const session = await perdure.session(() => [
    ...words.flatMap((word) => [word, () => sleep(10)]),
    "The end.",
    () => sleep(2000),
  ]);
  await perdure.sql`
    select append_message(${session.id}, null, case n % 2 when 1 then 'user' else 'assistant' end, null,
      json_build_array(json_build_object('type', 'text', 'text', replace(${paragraph("#")}, '#', n::text))))
    from generate_series(1, 2000) n`;
  await perdure.sql`update messages set author = 'default' where role = 'user'`;
  const opens = [];
  for (let time = 0; time < 5; time++) {
    await page.goto(`/chat/${session.id}`, { waitUntil: "commit" });
    const shown = await page.waitForFunction(
      () => document.querySelector(".thread")?.textContent.includes("Point 2000") && performance.now(),
    );
    opens.push(await shown.jsonValue());
  }
  report("Opening a chat of 2,000 messages, page load too", median(opens), "ms", { atMost: 1000 });

  await session.send("Go on");
  await page.locator(".live .prose").waitFor();
  const gaps = await frameGaps(page, "The end.");
  const detail = { "median ms": median(gaps), "longest ms": Math.max(...gaps), frames: gaps.length };
  report("Between frames while it streams, 99th percentile", percentile(gaps, 0.99), "ms", { atMost: 50, detail });
  assert.deepEqual(page.errors, []);
  await browser.close();
}

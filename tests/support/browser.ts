import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { bareEnvironment } from "./environment.ts";

export const phone = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

/** Axe's serious and critical findings on the page as it stands. */
async function findings(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ resultTypes: ["violations"], preload: false, iframes: false }),
  );
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
    );
}

/** The `chromium` on PATH, which can resolve no name. Close it with `after(browser.close)`. */
export async function startBrowser(perdure) {
  // The first request builds the console, if no earlier one has.
  const building = fetch(perdure.api.url);
  const browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    env: bareEnvironment(),
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  assert.equal((await building).status, 200);

  return {
    close: () => browser.close(),
    /**
     * A Playwright page in a profile of its own, signed in as the client `as` (null for nobody), for `await using`.
     * `page.check()` fails on any console error so far, on axe's findings, and if the page is wider than its window.
     */
    async open(path = "/", { as = perdure.api, ...options } = {}) {
      const context = await browser.newContext({
        baseURL: perdure.api.url,
        viewport: { width: 1280, height: 800 },
        reducedMotion: "reduce",
        ...options,
      });
      const page = await context.newPage();
      page.setDefaultTimeout(40_000);
      const errors = [];
      page.on(
        "console",
        (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
      );
      page.on("pageerror", (error) => errors.push(error.stack));
      await page.goto(as ? `${path}#code=${(await as.post("/v1/sign-ins")).code}` : path);
      if (as) await page.locator("#main h1").waitFor();
      return Object.assign(page, {
        errors,
        async check() {
          assert.deepEqual([...errors, ...(await findings(page))], []);
          assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
        },
        [Symbol.asyncDispose]: () => context.close(),
      });
    },
  };
}

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { mentions } from "../../activities/web/given-urls.ts";

test("a URL is found in prose, in Markdown and without its scheme", () => {
  const url = new URL("https://wiki.test/Tea_(drink)");
  const texts = ["See $.", "($)", "[tea]($), then", "<$>", "\ufeff$\r\n", "请看$。", "**$**", "$#part"];
  for (const text of texts) assert.ok(mentions(text.replace("$", url.href), url), text);
  assert.ok(mentions("try wiki.test/Tea_(drink)?", url));
  assert.ok(!mentions(url.href, new URL("https://wiki.test/Tea")));
});

test("nothing can be added to a URL that was given", () => {
  const property = fc.property(
    fc.webUrl({ withQueryParameters: true }),
    fc.stringMatching(/^\w{1,9}$/),
    (given, data) => {
      const { href, host } = new URL(given);
      assert.ok(mentions(`Read ${href} please`, new URL(href)));
      for (const changed of [
        href + data,
        `${href}?${data}`,
        `${href}/${data}`,
        href.replace(host, `x${data}.${host}`),
      ]) {
        assert.ok(!mentions(`Read ${href} please`, new URL(changed)), changed);
      }
    },
  );
  return fc.assert(property, { seed: 1 });
});

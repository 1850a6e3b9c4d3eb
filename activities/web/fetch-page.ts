import type { Backend } from "../../infra/backend.ts";
import { namesHost } from "../../infra/net/hosts.ts";
import { guardedGet } from "../../infra/net/guarded-fetch.ts";
import { describeFetchError, readUpTo } from "../../infra/net/read-body.ts";
import type { ToolContext } from "../../schema/config.ts";
import { wasGiven } from "./given-urls.ts";
import { readableText } from "./readable-text.ts";

const headers = {
  "user-agent": "Mozilla/5.0 (compatible; Perdure)",
  accept: "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5",
};

export async function fetchPage(url: URL, { sessionId, signal }: ToolContext, { db, config }: Backend) {
  const { allowedHosts, privateHosts, maxBytes } = config.current.web;
  // An allowed host may forward to wherever its URL says, which would carry the model's words out unasked.
  const confined = namesHost(allowedHosts, url) && !(await wasGiven(db.sql, sessionId, url));
  let reached = url;
  try {
    const response = await guardedGet(url, { headers, signal }, { privateHosts }, (next) => {
      if (confined && !namesHost(allowedHosts, next)) {
        throw new Error(`It redirects to another host. To go on, fetch ${next.href}`);
      }
      reached = next;
    });
    const contentType = response.headers.get("content-type") ?? "";
    const { bytes, cut } = await readUpTo(response.body, response.ok ? maxBytes : 100_000);
    const reading = readableText(bytes, contentType, reached.href, signal);
    if (!response.ok) {
      const text = await reading.catch(() => "");
      throw new Error(`The server answered with the status ${response.status}. ${text.slice(0, 500)}`.trim());
    }
    const limit = `${maxBytes} bytes (web.maxBytes)`;
    const text = await reading.catch((error) => {
      throw cut ? new Error(`It could not be read from its first ${limit}. ${describeFetchError(error)}`) : error;
    });
    return [
      reached === url ? "" : `[Redirected to ${reached.href}]\n`,
      text.trim() ? text : "[The page has no text. It may need JavaScript, which is not run.]",
      cut ? `\n[Only the first ${limit} were read.]` : "",
    ].join("");
  } catch (error) {
    throw new Error(`Could not fetch ${reached.href.slice(0, 200)}: ${describeFetchError(error)}`, { cause: error });
  }
}

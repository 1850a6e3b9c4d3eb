import { convert } from "html-to-text";
import { describeFetchError, readUpTo } from "../../infra/net/read-body.ts";
import type { SearchConfig } from "../../schema/config/web.ts";
import { searchServices } from "./search-services.ts";

const maxAnswerBytes = 2_000_000;

async function ask({ service, baseUrl, apiKey }: SearchConfig, query: string, count: number, signal: AbortSignal) {
  const { path, headers, body } = searchServices[service].request(query, count, apiKey);
  // The config chose this address, so it needs no guard. A redirect would take the key elsewhere.
  const response = await fetch(baseUrl.replace(/\/$/, "") + path, {
    method: body ? "POST" : "GET",
    headers: { accept: "application/json", ...headers },
    body,
    signal,
    redirect: "manual",
  });
  const { bytes } = await readUpTo(response.body, maxAnswerBytes);
  // The body of a refusal may quote the key.
  if (!response.ok) throw new Error(`It answered with the status ${response.status}.`);
  try {
    return searchServices[service].hits.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    throw new Error("Its answer is not a list of results in JSON.");
  }
}

/** One line each for title, link and snippet, so that no snippet can pass for a link. */
export async function search(config: SearchConfig, query: string, count: number, signal: AbortSignal): Promise<string> {
  const hits = await ask(config, query, count, signal).catch((error) => {
    throw new Error(`The search service (${config.service}) failed: ${describeFetchError(error)}`);
  });
  const line = (text: string, maxChars: number) => {
    const start = text.slice(0, maxChars);
    // Brave alone sends HTML.
    return (config.service === "brave" ? convert(start, { wordwrap: false }) : start).replace(/\s+/g, " ").trim();
  };
  const listed = hits
    .filter(({ url }) => /^https?:/i.test(url) && URL.canParse(url))
    .slice(0, count)
    .map(({ title, url, content, description }) =>
      [`Title: ${line(title, 200)}`, `URL: ${new URL(url).href}`, `Text: ${line(content || description, 800)}`].join(
        "\n",
      ),
    );
  return listed.join("\n\n") || "Nothing was found.";
}

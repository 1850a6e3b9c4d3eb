import type { Sql } from "../../infra/postgres/connect.ts";
import { urlSources } from "../../infra/stores/url-sources.ts";

export const maxUrlLength = 4096;

const closers = new Set(".,;:!?)]}'*_");

/** A fragment is never sent, so it can carry nothing out. */
const asSent = (url: URL | null) => url?.href.split("#")[0];

/** The word with and without each closing mark, since nothing says which of them belong to the URL. */
function* readings(word: string): Generator<string> {
  yield word;
  for (let cuts = 0; cuts < 5 && closers.has(word.at(-1)!); cuts++) yield (word = word.slice(0, -1));
}

/** Whether the text holds this very URL, with its scheme or without. */
export function mentions(text: string, url: URL): boolean {
  const wanted = asSent(url);
  return text.split(/[\s<>"`“”。，、；（）「」]+|\]\(/).some((word) => {
    if (word.length > maxUrlLength || !/[.:]/.test(word)) return false;
    const start = word.search(/https?:\/\//i);
    const whole = start >= 0 ? word.slice(start) : `${url.protocol}//${word.replace(/^[(['*]+/, "")}`;
    return readings(whole).some((reading) => asSent(URL.parse(reading)) === wanted);
  });
}

/** Only a result's own link counts: its title and snippet may repeat the query, which the model wrote. */
const linksOf = (searchOutput: string) => Array.from(searchOutput.matchAll(/^URL: (\S+)$/gm), (match) => match[1]!);

/** Whether a user or a search result gave this URL. If so, the model has put nothing into it. */
export async function wasGiven(sql: Sql, sessionId: string, url: URL): Promise<boolean> {
  const { messages, searches } = await urlSources(sql, sessionId);
  return (
    searches.flatMap(linksOf).some((link) => asSent(URL.parse(link)) === asSent(url)) ||
    messages.some((text) => mentions(text, url))
  );
}

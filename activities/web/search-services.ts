import { z } from "zod";
import type { SearchConfig } from "../../schema/config/web.ts";

const text = z.string().catch("");
const hit = z.object({ title: text, url: text, content: text, description: text });
const results = z.object({ results: z.array(hit) });

interface Service {
  request(query: string, count: number, apiKey?: string): { path: string; headers: object; body?: string };
  hits: z.ZodType<z.output<typeof hit>[]>;
}

const bearer = (apiKey?: string) => (apiKey ? { authorization: `Bearer ${apiKey}` } : {});

export const searchServices: Record<SearchConfig["service"], Service> = {
  searxng: {
    // SearXNG answers "!!name words" with a redirect to another site, which is never followed.
    request: (q, _count, apiKey) => ({
      path: `/search?${new URLSearchParams({ q, format: "json" }).toString()}`,
      headers: bearer(apiKey),
    }),
    hits: results.transform((answer) => answer.results),
  },
  brave: {
    request: (q, count, apiKey) => ({
      path: `/res/v1/web/search?${new URLSearchParams({ q, count: String(count), text_decorations: "false" }).toString()}`,
      headers: { "x-subscription-token": apiKey },
    }),
    // `web` is left out when nothing was found.
    hits: z.object({ web: results.nullish() }).transform((answer) => answer.web?.results ?? []),
  },
  tavily: {
    request: (query, count, apiKey) => ({
      path: "/search",
      headers: { ...bearer(apiKey), "content-type": "application/json" },
      body: JSON.stringify({ query, max_results: count }),
    }),
    hits: results.transform((answer) => answer.results),
  },
};

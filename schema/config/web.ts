import { z } from "zod";
import { count, httpUrl } from "./fields.ts";

/** "name", "name:port" or "*.name", spelled as a URL spells its host. */
const host = z.string().transform((text, context) => {
  const [, name, port = ""] = /^((?:\*\.)?[^\s/\\:@?#*]+|\[[\da-f:.]+\])(:\d{1,5})?$/i.exec(text) ?? [];
  const url = name && URL.parse(`http://${name}${port}`);
  if (url) return url.hostname + port;
  context.addIssue('Expected a host such as "example.com", "*.example.com" or "wiki.internal:8080"');
  return z.NEVER;
});

const apiKey = z.string().min(1);

const search = z.discriminatedUnion("service", [
  z.strictObject({ service: z.literal("searxng"), baseUrl: httpUrl, apiKey: apiKey.optional() }),
  z.strictObject({ service: z.literal("brave"), baseUrl: httpUrl.default("https://api.search.brave.com"), apiKey }),
  z.strictObject({ service: z.literal("tavily"), baseUrl: httpUrl.default("https://api.tavily.com"), apiKey }),
]);
export type SearchConfig = z.output<typeof search>;

export const web = z
  .strictObject({
    allowedHosts: z.array(host).default([]),
    privateHosts: z.array(host).default([]),
    maxBytes: count.default(10_000_000),
    search: search.optional(),
  })
  .prefault({});

import { z } from "zod";
import type { Tool } from "../tool.ts";
import { defineBuiltIn } from "./define.ts";

const tool = defineBuiltIn({
  name: "web_search",
  description: "Searches the web. Gives each result's title, URL and a snippet; web_fetch reads the page.",
  input: z.object({ query: z.string().trim().min(1).max(400), count: z.int().min(1).max(20).default(8) }),
  risk: "read",
  timeoutMs: 30_000,
  async execute({ query, count }, { signal }, { config }) {
    const service = config.current.web.search;
    if (!service) throw new Error("No search service is set up (web.search in the config).");
    return (await import("../../web/search.ts")).search(service, query, count, signal);
  },
});

export const webSearch: Tool = { ...tool, offered: (config) => config.web.search !== undefined };

import type { Backend } from "../../infra/backend.ts";
import type { Viewer } from "../../infra/stores/context-items.ts";
import type { ContextHit } from "../../schema/context.ts";
import { searchItems } from "../memory/search.ts";

/** The active facts and claims that bear most on a text, as many as fit. */
export async function knownAbout(
  backend: Backend,
  viewer: Viewer,
  query: string,
  maxChars: number,
): Promise<ContextHit[]> {
  const hits = await searchItems(backend, viewer, { query, limit: 40, sources: ["learning", "knowledge_claim"] });
  let left = maxChars;
  return hits.filter(({ text }) => (left -= text.length + 30) >= 0);
}

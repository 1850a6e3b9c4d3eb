import type { Backend } from "../../infra/backend.ts";
import { repeat } from "../../infra/repeat.ts";
import { createEmbedding } from "./embed.ts";
import { indexHistory } from "./index-history.ts";

/** All indexing happens beside the turns, and from rows, so any worker can carry on from any other. */
export function startIndexing(backend: Backend): () => Promise<unknown> {
  const stopping = new AbortController();
  const stops = [
    repeat("Indexing history", 1000, () => indexHistory(backend)),
    repeat("Embedding", 1000, createEmbedding(backend, stopping.signal)),
    repeat(
      "Deleting old removals",
      600_000,
      () => backend.db.sql`delete from context_removals where created_at < now() - interval '1 day'`,
    ),
  ];
  return () => (stopping.abort(), Promise.all(stops.map((stop) => stop())));
}

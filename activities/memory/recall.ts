import type { Backend } from "../../infra/backend.ts";
import type { TurnViewer } from "../../infra/stores/viewers.ts";
import type { ContextHit, Source } from "../../schema/context.ts";
import { catchUp } from "./index-history.ts";
import { watchMemoryFiles } from "./memory-files.ts";
import { searchItems } from "./search.ts";

export interface Recall {
  /** The message to recall for. */
  text: string;
  /** The ids of the items, and of the messages, that the prompt holds already. */
  exclude: ReadonlySet<string>;
  /** Some of the session's messages are no longer whole in the prompt, so they can be recalled too. */
  compacted: boolean;
  /** False leaves out learning, as the light mode does. */
  learning?: boolean;
}

export interface Recalled {
  /** Items of the sources `memory` and `history`, best first. A history item's text begins with its author. */
  memory: ContextHit[];
  learning: ContextHit[];
}

const most = { memory: 6, learning: 4 };
/** Beside a hit with this many times its score, a hit is noise. */
const maxSpread = 3;

/**
 * What bears on a message. Put `turnViewer` in a batch that runs anyway: with nothing to find, this sends no query.
 * Throws only what Postgres does.
 */
export async function recall(
  backend: Backend,
  viewer: TurnViewer,
  { text, exclude, compacted, learning = true }: Recall,
): Promise<Recalled> {
  const sources: Source[] = compacted ? ["history"] : [];
  const { sessionId, workspaceId: id, workspaceFolder: folder, hasItems } = viewer;
  if ((await watchMemoryFiles(backend, { id, folder }, hasItems)) || hasItems)
    sources.push("memory", ...(learning ? (["learning"] as const) : []));
  if (sources.length === 0) return { memory: [], learning: [] };
  const search = () =>
    searchItems(backend, viewer, {
      query: text,
      sources,
      limit: 24,
      direct: true,
      where: ({ source, origin, thread }) => (source !== "history" || thread === sessionId) && !exclude.has(origin),
    });
  const [found, waiting] = await Promise.all([
    search(),
    compacted
      ? backend.db.sql<{ id: string }[]>`
          select message_id as id from history_queue where session_id = ${sessionId} order by place limit 1`
      : [],
  ]);
  // Seldom: the session was compacted faster than it was indexed.
  const behind = waiting.some((message) => !exclude.has(message.id));
  const hits = behind ? await catchUp(backend.db, viewer.userId).then(search) : found;
  const best = (kept: ContextHit[], count: number) =>
    kept.filter((hit) => !exclude.has(hit.id) && hit.score * maxSpread >= kept[0]!.score).slice(0, count);
  const grouped = Object.groupBy(hits, ({ source }) => (source === "learning" ? "learning" : "memory"));
  return { memory: best(grouped.memory ?? [], most.memory), learning: best(grouped.learning ?? [], most.learning) };
}

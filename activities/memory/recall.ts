import type { Backend } from "../../infra/backend.ts";
import type { Entry } from "../../infra/search/shelf.ts";
import type { TurnViewer } from "../../infra/stores/viewers.ts";
import type { ContextHit, Source } from "../../schema/context.ts";
import { catchUp } from "./index-history.ts";
import { watchMemoryFiles } from "./memory-files.ts";
import { searchGroups } from "./search.ts";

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
  const { sessionId, workspaceId: id, workspaceFolder: folder, hasItems } = viewer;
  const stored = (await watchMemoryFiles(backend, { id, folder }, hasItems)) || hasItems;
  if (!stored && !compacted) return { memory: [], learning: [] };
  const memory: Source[] = compacted ? ["history"] : [];
  if (stored) memory.push("memory");
  // Each is ranked apart, or many matches in one would crowd the other out.
  const groups: Source[][] = [memory, stored && learning ? ["learning"] : []];
  const where = ({ source, origin, thread }: Entry) =>
    (source !== "history" || thread === sessionId) && !exclude.has(origin);
  const search = () => searchGroups(backend, viewer, { query: text, limit: 24, direct: true, where }, groups);
  const [found, waiting] = await Promise.all([
    search(),
    compacted
      ? backend.db.sql<{ id: string }[]>`
          select message_id as id from history_queue where session_id = ${sessionId} order by place limit 1`
      : [],
  ]);
  // Seldom: the session was compacted faster than it was indexed.
  const behind = waiting.some((message) => !exclude.has(message.id));
  const [remembered, learned] = behind ? await catchUp(backend.db, viewer.userId).then(search) : found;
  const best = (hits: ContextHit[], count: number) =>
    hits.filter((hit) => !exclude.has(hit.id) && hit.score * maxSpread >= hits[0]!.score).slice(0, count);
  return { memory: best(remembered!, most.memory), learning: best(learned!, most.learning) };
}

import type { Backend } from "../../infra/backend.ts";
import { listRooms } from "../../infra/stores/rooms.ts";
import { visible } from "../../infra/stores/scope.ts";
import type { HistoryHit } from "../../schema/memory.ts";
import { searchAfresh } from "./search.ts";

const maxRooms = 100;

/** The best passage of each of a person's sessions and rooms that matches or, in one session, its best passages. */
export async function searchSessions(
  backend: Backend,
  userId: string,
  { q, limit, sessionId }: { q: string; limit: number; sessionId?: string },
): Promise<HistoryHit[]> {
  const { sql } = backend.db;
  const rooms = await listRooms(sql, { userId }, { limit: maxRooms });
  const hits = await searchAfresh(
    backend,
    { userId, sessionId, otherRoomIds: rooms.items.map(({ id }) => id) },
    {
      query: q,
      limit: sessionId ? limit : Math.max(limit, 500),
      sources: ["history"],
      direct: true,
      where: ({ thread }) => !sessionId || thread === sessionId,
    },
  );
  const found = hits.map(({ metadata, text, occurredAt, score }) => {
    const place = metadata as Pick<HistoryHit, "sessionId" | "messageId">;
    return { sessionId: place.sessionId, messageId: place.messageId, text, occurredAt, score };
  });
  const best = sessionId ? found : Array.from(Map.groupBy(found, (hit) => hit.sessionId).values(), ([first]) => first!);
  const sessions = await sql<{ id: string; title: string | null }[]>`
    select id, coalesce(title, auto_title) as title from sessions s where id = any (${best.map((hit) => hit.sessionId)}::uuid[])
      and (parent_id is null or id = ${sessionId ?? null}) and ${visible(sql, { userId }, "s.id")}`;
  const titles = new Map(sessions.map(({ id, title }) => [id, title]));
  return best
    .flatMap((hit) => (titles.has(hit.sessionId) ? { ...hit, title: titles.get(hit.sessionId)! } : []))
    .slice(0, limit);
}

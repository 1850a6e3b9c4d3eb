import { z } from "zod";
import { entities } from "../../activities/knowledge/graph.ts";
import type { Query } from "../../infra/postgres/connect.ts";
import { itemColumns } from "../../infra/stores/context-items.ts";
import { learnings } from "../../infra/stores/learnings.ts";
import { paged } from "../../infra/stores/scope.ts";
import { id } from "../../schema/common.ts";
import { contextItem } from "../../schema/context.ts";
import { entity, learning } from "../../schema/learning.ts";
import { wikiRevision } from "../../schema/wiki.ts";
import { jsonArray, jsonDownload } from "../json-download.ts";
import { route } from "../route.ts";
import { profileFiles } from "./persona.ts";

export const memoryExportRoutes = [
  route({
    method: "get",
    path: "/v1/memory-export",
    summary: "Download all that is remembered of the user as one JSON document",
    returns: z.object({
      files: z.array(z.object({ path: z.string(), text: z.string() })),
      memories: z.array(contextItem),
      learnings: z.array(learning),
      entities: z.array(entity),
      wikiRevisions: z.array(wikiRevision.extend({ slug: z.string(), roomId: id.nullable() })),
      summaries: z.array(z.object({ sessionId: id, summary: z.string() })),
    }),
    handle: (call) => profileFiles(call),
    respond(files, { db: { sql }, caller: { userId } }) {
      const all = (rows: () => Query, limit?: number) => jsonArray((query) => paged(sql, rows(), query), limit);
      const mine = () => sql`user_id = ${userId}`;
      return jsonDownload(
        "memory",
        { files },
        {
          memories: all(
            () => sql`select ordinal, ${itemColumns(sql)} from context_items where ${mine()} and source = 'memory'`,
          ),
          learnings: all(() => learnings(sql, mine())),
          entities: all(() => entities(sql, mine())),
          wikiRevisions: all(
            () => sql`
          select r.ordinal, slug, room_id, r.revision, r.user_id, turn_id, r.title, r.body, r.created_at
          from wiki_revisions r join wiki_pages p on p.id = r.page_id where p.user_id = ${userId}`,
            50,
          ),
          summaries: all(
            () => sql`
          select ordinal, id as session_id, summary from upkeep join sessions using (id)
          where ${mine()} and summary is not null`,
          ),
        },
      );
    },
  }),
];

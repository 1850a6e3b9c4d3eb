import { z } from "zod";
import { listApprovals } from "../../infra/stores/approvals.ts";
import { listBlobs } from "../../infra/stores/blobs.ts";
import { listEveryMessage } from "../../infra/stores/messages.ts";
import { getSession } from "../../infra/stores/sessions.ts";
import { listToolCalls } from "../../infra/stores/tool-calls.ts";
import { listTurns } from "../../infra/stores/turns.ts";
import { approval } from "../../schema/approval.ts";
import { byId, id } from "../../schema/common.ts";
import { message } from "../../schema/message.ts";
import { session } from "../../schema/session.ts";
import { toolCall, turn } from "../../schema/turn.ts";
import { jsonArray, jsonDownload } from "../json-download.ts";
import { route } from "../route.ts";
import { presentTurns } from "./turns.ts";

export const exportRoutes = [
  route({
    method: "get",
    path: "/v1/sessions/{id}/export",
    summary: "Download a whole session as one JSON document",
    params: byId,
    returns: z.object({
      session,
      messages: z.array(message),
      turns: z.array(turn),
      toolCalls: z.array(toolCall),
      approvals: z.array(approval),
      blobs: z.array(z.object({ id, mediaType: z.string(), base64: z.string() })),
    }),
    handle: ({ db, caller, params }) => getSession(db.sql, caller, params.id),
    respond(exported, { db: { sql }, caller, temporal }) {
      const sessionId = exported.id;
      const lists = {
        messages: jsonArray((query) => listEveryMessage(sql, caller, sessionId, query)),
        turns: jsonArray(async (query) =>
          presentTurns(temporal, await listTurns(sql, caller, { ...query, sessionId })),
        ),
        toolCalls: jsonArray((query) => listToolCalls(sql, caller, { ...query, sessionId })),
        approvals: jsonArray((query) => listApprovals(sql, caller, { ...query, sessionId })),
        blobs: jsonArray((query) => listBlobs(sql, caller, { ...query, sessionId }), 1),
      };
      return jsonDownload(sessionId, { session: exported }, lists);
    },
  }),
];

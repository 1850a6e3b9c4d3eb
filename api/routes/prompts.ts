import { z } from "zod";
import { requireSession } from "../../infra/stores/scope.ts";
import { byId, jsonObject } from "../../schema/common.ts";
import { message } from "../../schema/message.ts";
import { layerTokens } from "../../schema/prompt.ts";
import { route } from "../route.ts";

const sentPrompt = z
  .object({
    model: z.string(),
    layers: layerTokens,
    system: z.string(),
    tools: z.array(z.object({ name: z.string(), description: z.string(), inputSchema: jsonObject })),
    messages: z.array(z.object({ role: message.shape.role, parts: message.shape.parts })),
  })
  .meta({ id: "SentPrompt" });

export const promptRoutes = [
  route({
    method: "post",
    path: "/v1/sessions/{id}/compact",
    summary: "Summarise the older part of a session's conversation now",
    params: byId,
    returns: z.object({ compacted: z.boolean().describe("False when there was nothing to summarise.") }),
    // An Idempotency-Key's transaction must not stay open while a model works.
    handle: ({ db, caller, params }) => requireSession(db.sql, caller, params.id).then(() => null),
    async respond(_, call) {
      const { compactSession } = await import("../../activities/prompt/compaction/compact-session.ts");
      const by = { userId: call.caller.userId, sessionId: call.params.id };
      return call.http.json(await compactSession(call, by, call.signal));
    },
  }),
  route({
    method: "get",
    path: "/v1/admin/model-requests/{id}/prompt",
    summary: "See what a model was sent",
    admin: true,
    params: byId,
    returns: sentPrompt,
    async handle(call) {
      const { whatWasSent } = await import("../../activities/prompt/what-was-sent.ts");
      return whatWasSent(call, call.params.id);
    },
  }),
];

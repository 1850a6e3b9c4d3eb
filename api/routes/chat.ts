import { z } from "zod";
import { eventRange } from "../../infra/stores/sessions.ts";
import { clientTools } from "../../schema/client-tool.ts";
import { id } from "../../schema/common.ts";
import { modelRef } from "../../schema/config.ts";
import { runtimeName } from "../../schema/config/runtimes.ts";
import { sessionEvent } from "../../schema/event.ts";
import { content, instructions } from "../../schema/message.ts";
import { outputSchema } from "../../schema/output-schema.ts";
import { locale } from "../../schema/session.ts";
import { workspaceChoice } from "../../schema/workspace.ts";
import { eventStream, frame } from "../event-stream.ts";
import { followTurn } from "../follow-turn.ts";
import { route } from "../route.ts";
import { startTurn } from "../start-turn.ts";

export const chatRoutes = [
  route({
    method: "post",
    path: "/v1/chat",
    summary: "Send a message and stream its turn's events until it ends",
    body: z
      .strictObject({
        content,
        sessionId: id.optional().describe("Without it, a new session is made."),
        agent: z.string().max(64).optional(),
        model: modelRef.optional(),
        runtime: runtimeName.optional(),
        locale: locale.optional().describe("For a new session."),
        workspace: workspaceChoice.optional(),
        tools: clientTools.optional(),
        outputSchema: outputSchema.optional(),
        instructions: instructions.optional(),
        memory: z.boolean().optional().describe("False turns recall and learning off for this turn."),
      })
      .refine((body) => !(body.sessionId && body.workspace), "workspace: Only a new session can choose one"),
    returns: sessionEvent,
    mediaType: "text/event-stream",
    handle: (call) => startTurn(call, { ...call.body, parts: call.body.content }),
    async respond(turn, call) {
      const { sessionId, turnId } = turn;
      // A repeat may come after the session was deleted or closed to this user.
      if (call.http.req.header("idempotency-key")) await eventRange(call.db.sql, call.caller, sessionId);
      async function* frames() {
        for await (const events of followTurn(call, turn)) yield events.map(frame).join("");
      }
      return eventStream(call, frames(), { "x-perdure-session": sessionId, "x-perdure-turn": turnId });
    },
  }),
];

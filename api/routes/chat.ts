import { randomUUID } from "node:crypto";
import { z } from "zod";
import { checkReferences } from "../../activities/output/structured.ts";
import { vetSettings } from "../../activities/permissions/session-settings.ts";
import { eventRange } from "../../infra/stores/sessions.ts";
import { admit } from "../../infra/stores/turn-control.ts";
import { clientTools } from "../../schema/client-tool.ts";
import { id } from "../../schema/common.ts";
import { modelRef } from "../../schema/config.ts";
import { runtimeName } from "../../schema/config/runtimes.ts";
import { sessionEvent } from "../../schema/event.ts";
import { content, instructions } from "../../schema/message.ts";
import { outputSchema } from "../../schema/output-schema.ts";
import { locale } from "../../schema/session.ts";
import { workspaceChoice } from "../../schema/workspace.ts";
import { checkTurnAgent } from "../change-settings.ts";
import { checkChoices } from "../check-choices.ts";
import { checkWorkspace } from "../check-workspace.ts";
import { eventStream, frame } from "../event-stream.ts";
import { route } from "../route.ts";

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
    async handle(call) {
      const { content: parts, sessionId, agent, model, runtime } = call.body;
      checkChoices(call, { agent, model, runtime });
      await checkReferences(call.body.outputSchema);
      if (sessionId) await checkTurnAgent(call, sessionId, agent);
      const fields = {
        agent,
        model,
        runtime,
        locale: call.body.locale,
        workspace: checkWorkspace(call, call.body.workspace),
      };
      return admit(call.db, {
        sessionId: sessionId ?? randomUUID(),
        newSession: sessionId ? undefined : vetSettings(call.config.current, call.caller, fields),
        userId: call.caller.userId,
        isPublic: !!call.caller.token,
        role: "user",
        parts,
        mode: "queue",
        agent,
        model,
        runtime,
        tools: call.body.tools,
        outputSchema: call.body.outputSchema,
        instructions: call.body.instructions,
        memory: call.body.memory,
        maxQueued: call.config.current.limits.maxQueuedMessages,
      });
    },
    async respond({ sessionId, turnId, afterEvent }, call) {
      // A repeat may come after the session was deleted or closed to this user.
      if (call.http.req.header("idempotency-key")) await eventRange(call.db.sql, call.caller, sessionId);
      async function* frames() {
        for await (const events of call.follow(sessionId, afterEvent, call.signal)) {
          const own = events.filter(({ event }) => event.turnId === turnId);
          yield own.map(frame).join("");
          if (own.some(({ event }) => event.type === "turn.ended")) return;
        }
      }
      return eventStream(call, frames(), { "x-perdure-session": sessionId, "x-perdure-turn": turnId! });
    },
  }),
];

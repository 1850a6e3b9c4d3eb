// A short-lived token's limits, in the terms of the protocols that are open to it.
import type { SessionEvent } from "../../../schema/event.ts";
import type { Caller } from "../../auth.ts";
import { notForTokens } from "../../tokens/rules.ts";
import type { Ask, Reading } from "./follow-reply.ts";
import type { ReplyRequest } from "./request.ts";

/** Refuses all but messages of the user's own, to the token's agent. */
export function confineRequest({ token }: Caller, { agent, model, tools, options, entries }: ReplyRequest): void {
  if (!token) return;
  if (agent !== token.agent) throw notForTokens(`agent: "${agent}"`);
  if (model) throw notForTokens("model: This field");
  if (tools) throw notForTokens("tools: This field");
  if (options?.instructions) throw notForTokens("A system message");
  for (const part of entries.flatMap((entry) => (entry.role === "user" ? entry.parts : []))) {
    if ("url" in part && !part.url.startsWith("data:")) throw notForTokens(`${part.field}: A link`);
  }
}

/** How the UI protocols read a reply. They can ask the client for whatever its caller may settle. */
export function uiReading({ token }: Caller): Reading {
  if (token && !token.approve) return { settles: ["question"], replays: true };
  if (!token) return { settles: ["tool", "plan", "question", "client_tool"], replays: true };
  const asked = new Map<string, Ask>();
  /** A call that was shown for approval must be seen to end, although its result stays hidden. */
  function rewrite(event: SessionEvent): SessionEvent[] {
    if (event.type === "approval.requested" && event.kind !== "question") asked.set(event.approvalId, event);
    const ask = event.type === "approval.resolved" && asked.get(event.approvalId);
    if (!ask) return [event];
    const status = event.status === "allowed" ? "ok" : "denied";
    return [{ ...ask, type: "tool.finished", status, output: "", blobId: null, files: null }];
  }
  return { settles: ["tool", "plan", "question"], replays: true, rewrite: token.toolData ? undefined : rewrite };
}

// A chat app's own prompts, for titles, tags and the like. They get one model call: no session, tools or memory.
import { ModelError } from "../../../activities/providers/failure.ts";
import type { ModelEvent } from "../../../activities/providers/provider.ts";
import { stopAt } from "../../../activities/output/stop-at.ts";
import { compileMessages } from "../../../activities/prompt/compile-messages.ts";
import { askModel } from "../../../activities/routing/ask-model.ts";
import { backgroundModel } from "../../../activities/routing/models.ts";
import type { Part } from "../../../schema/message.ts";
import { Refusal } from "../../../schema/refusal.ts";
import { failureText } from "../../../schema/statuses.ts";
import type { Call } from "../../route.ts";
import type { ReplyEvent } from "../reply/follow-reply.ts";
import { toMessages } from "../reply/import-history.ts";
import type { ReplyRequest } from "../reply/request.ts";
import { type SentPart, toExchanges } from "../reply/transcript.ts";
import { header } from "./fields.ts";

export const taskModel = "perdure/task";

const textParts = (parts: SentPart[]): Part[] =>
  parts.flatMap((part) => ("text" in part ? [{ type: "text", text: part.text }] : []));

export function isSideTask(call: Call, { agent, entries }: ReplyRequest): boolean {
  if (agent === taskModel || header(call, "X-Perdure-Task", "X-OpenWebUI-Task")) return true;
  // The form of Open WebUI's default templates, for an installation that sends no header.
  const [part] = entries.length === 1 && entries[0]?.role === "user" ? entries[0].parts : [];
  return !!part && "text" in part && part.text.startsWith("### Task:") && part.text.includes("</chat_history>");
}

export async function runSideTask(call: Call, request: ReplyRequest): Promise<ReplyEvent[]> {
  const { agent, options = {}, outputSchema, field, entries } = request;
  if (request.tools) throw new Refusal(400, "invalid_request", "tools: A task runs without tools.");
  const model = backgroundModel(call.config.current, { agent, model: null, sessionModel: null });
  const sent = await toMessages(toExchanges(entries), field, async (parts) => textParts(parts));
  const history = sent.map(({ role, parts }) => ({ id: "", turnId: null, model: null, role, parts: parts as Part[] }));
  const messages = compileMessages(history, model);
  if (messages.length === 0) throw new Refusal(400, "invalid_request", `${field}: Expected a user message.`);
  const { instructions: system = "", temperature, topP, seed, stop, maxOutputTokens } = options;
  const { text, usage } = await askModel(call, {
    purpose: "task",
    userId: call.caller.userId,
    model,
    signal: call.signal,
    request: { messages, system, temperature, topP, seed, outputSchema, ...(maxOutputTokens && { maxOutputTokens }) },
  }).catch((error) => {
    if (call.signal.aborted) throw new Refusal(503, "unavailable", "The call was interrupted. Try again.");
    throw error instanceof ModelError ? new Refusal(502, error.reason, failureText("en", error.reason)) : error;
  });
  const shown: ReplyEvent[] = [];
  const show = (event: ModelEvent) =>
    event.type === "text" && shown.push({ type: "text.delta", sessionId: "", turnId: "", text: event.delta });
  const take = stop ? stopAt(stop, show) : show;
  take({ type: "text", delta: text });
  take({ type: "finish", reason: "stop", vendorReason: null, usage });
  const used = { input: usage?.inputTokens ?? 0, output: usage?.outputTokens ?? 0, cached: 0, reasoning: 0 };
  return [...shown, { type: "reply.ended", status: "completed", error: null, asks: [], usage: used }];
}

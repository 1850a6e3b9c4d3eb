import { z } from "zod";
import { asOutput } from "../../../activities/tools/tool.ts";
import { clientTools } from "../../../schema/client-tool.ts";
import { jsonObject } from "../../../schema/common.ts";
import { modelRef } from "../../../schema/config.ts";
import type { Call } from "../../route.ts";
import { uiReading } from "../reply/confine.ts";
import type { ReplyRequest } from "../reply/request.ts";
import type { Entry, SentPart } from "../reply/transcript.ts";

const part = z
  .object({
    type: z.string(),
    text: z.string().optional(),
    url: z.string().optional(),
    filename: z.string().optional(),
    toolName: z.string().optional(),
    toolCallId: z.string().optional(),
    state: z.string().optional(),
    input: z.unknown().optional(),
    output: z.unknown().optional(),
    errorText: z.string().optional(),
    approval: z
      .object({ id: z.string(), approved: z.boolean().optional(), reason: z.string().max(4000).optional() })
      .optional(),
  })
  .refine(({ type, text }) => type !== "text" || text !== undefined, { path: ["text"], error: "Expected a string" });
type UiPart = z.infer<typeof part>;

const message = z.object({ id: z.string(), role: z.enum(["system", "user", "assistant"]), parts: z.array(part) });
type UiMessage = z.infer<typeof message>;

export const chatId = z.string().min(1).max(255);

/** Apps add fields of their own to the body, so unknown ones pass. */
export const uiBody = z
  .object({
    id: chatId,
    messages: z.array(message).min(1).max(10_000).optional(),
    message: message.optional().describe("In place of `messages`: only the last one."),
    trigger: z.enum(["submit-message", "regenerate-message"]).default("submit-message"),
    messageId: z.string().nullish(),
    agent: z.string().max(64).optional(),
    model: modelRef.optional(),
    tools: clientTools.optional(),
  })
  .refine((body) => !body.messages !== !body.message, { path: ["messages"], error: "Send these or `message`" })
  .refine((body) => body.messages || body.trigger === "submit-message", {
    path: ["messages"],
    error: "A regeneration needs them all",
  });
export type UiBody = z.output<typeof uiBody>;

export const textIn = (parts: UiPart[], type = "text"): string =>
  parts.map((each) => (each.type === type ? each.text : "")).join("");

function resultOf({ toolCallId: callId, state, output, errorText = "" }: UiPart): Entry[] {
  if (!callId) return [];
  if (state === "output-available") return [{ role: "tool", callId, output: asOutput(output) }];
  if (state === "output-error") return [{ role: "tool", callId, output: errorText, isError: true }];
  return state === "output-denied" ? [{ role: "tool", callId, output: "The call was denied.", isError: true }] : [];
}

/** One UI message holds all of a turn's steps. */
export function answerEntries(parts: UiPart[]): Entry[] {
  const steps: UiPart[][] = [[]];
  for (const each of parts) {
    if (each.type === "step-start") steps.push([]);
    else steps.at(-1)!.push(each);
  }
  return steps.flatMap((step): Entry[] => {
    const calls = step.flatMap(({ toolCallId: callId, toolName, type, input }) =>
      callId
        ? [{ callId, name: toolName ?? type.replace(/^tool-/, ""), input: jsonObject.safeParse(input).data ?? {} }]
        : [],
    );
    return [{ role: "assistant", text: textIn(step), calls }, ...step.flatMap(resultOf)];
  });
}

function toEntries({ role, parts }: UiMessage, at: string): Entry[] {
  if (role !== "user") return role === "assistant" ? answerEntries(parts) : [];
  const sent = parts.flatMap(({ type, text = "", url = "", filename: name }, index): SentPart[] =>
    type === "text" ? [{ text }] : type === "file" ? [{ url, name, field: `${at}.parts.${index}.url` }] : [],
  );
  return [{ role, parts: sent }];
}

export const lastMessage = ({ message: only, messages }: UiBody): UiMessage => only ?? messages!.at(-1)!;

export function uiRequest({ body, query, caller }: Call<unknown, { agent?: string }, UiBody>): ReplyRequest {
  const { id: chat, messages = [body.message!], model, tools, trigger, messageId } = body;
  const decisions: ReplyRequest["decisions"] = new Map();
  for (const { state, approval } of messages.flatMap(({ parts }) => parts)) {
    if (state !== "approval-responded" || !approval) continue;
    decisions.set(approval.id, () => ({ decision: approval.approved ? "allow" : "deny", reason: approval.reason }));
  }
  const field = body.message ? "message" : "messages";
  const instructions = messages.flatMap(({ role, parts }) => (role === "system" ? [textIn(parts)] : [])).join("\n\n");
  // A regeneration, and an edit that changes nothing, may honestly repeat an earlier body.
  const deliberate = trigger === "regenerate-message" || (messageId && lastMessage(body).role === "user");
  return {
    manner: uiReading(caller),
    agent: body.agent ?? query.agent ?? caller.token?.agent ?? "main",
    model,
    chat,
    field,
    entries: messages.flatMap((each, index) => toEntries(each, body.message ? field : `${field}.${index}`)),
    decisions,
    tools,
    options: { instructions: instructions || undefined },
    attempt: deliberate ? undefined : "unique",
  };
}

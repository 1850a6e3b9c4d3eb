import { z } from "zod";
import { type ApprovalAnswer, type ApprovalKind, takesAnswer } from "../../../schema/approval.ts";
import { pageContext } from "../../../schema/attachment.ts";
import { jsonObject } from "../../../schema/common.ts";
import { modelRef } from "../../../schema/config.ts";
import type { FileUpload } from "../../../schema/file.ts";
import { validate } from "../../input.ts";
import type { Call } from "../../route.ts";
import { uiReading } from "../reply/confine.ts";
import { partsOr, readClientTools, toolCall } from "../reply/fields.ts";
import type { ReplyRequest } from "../reply/request.ts";
import { type Entry, readArguments, type SentPart } from "../reply/transcript.ts";

const text = z.object({ type: z.literal("text"), text: z.string() });
const source = z.discriminatedUnion("type", [
  z.object({ type: z.literal("data"), value: z.string(), mimeType: z.string() }),
  z.object({ type: z.literal("url"), value: z.string() }),
]);
const part = z.discriminatedUnion("type", [text, z.object({ type: z.enum(["image", "document"]), source })]);
const id = z.string().optional();
const message = z.discriminatedUnion("role", [
  z.object({ id, role: z.enum(["system", "developer", "reasoning"]), content: z.string() }),
  z.object({ id, role: z.literal("user"), content: partsOr("text", part) }),
  z.object({ id, role: z.literal("assistant"), content: z.string().nullish(), toolCalls: z.array(toolCall).nullish() }),
  z.object({
    id,
    role: z.literal("tool"),
    toolCallId: z.string(),
    content: partsOr("text", text),
    error: z.string().nullish(),
  }),
  z.object({ id, role: z.literal("activity") }),
]);

export const decision = z.object({
  approved: z.boolean(),
  reason: z.string().max(4000).optional(),
  editedArgs: jsonObject.optional(),
});

const resumeEntry = z.object({
  interruptId: z.string(),
  status: z.enum(["resolved", "cancelled"]),
  payload: z.unknown().optional(),
});

export const runBody = z.object({
  threadId: z.string().min(1).max(255),
  runId: z.string().min(1).max(255),
  messages: z.array(message).min(1).max(10_000),
  tools: z
    .array(z.object({ name: z.string(), description: z.string().optional(), parameters: jsonObject.nullish() }))
    .default([]),
  context: z.array(z.object({ description: z.string(), value: z.string() })).default([]),
  state: z.unknown().optional(),
  forwardedProps: z.object({ agent: z.string().max(64).optional(), model: modelRef.optional() }).nullish(),
  resume: z.array(resumeEntry).default([]),
});
export type RunBody = z.output<typeof runBody>;

function toPart(sent: z.infer<typeof part>, field: string): SentPart {
  if (sent.type === "text") return { text: sent.text };
  const { source: from } = sent;
  return { url: from.type === "url" ? from.value : `data:${from.mimeType};base64,${from.value}`, field };
}

function toEntries(sent: z.infer<typeof message>, index: number): Entry[] {
  if (sent.role === "user") {
    return [{ role: "user", parts: sent.content.map((each, at) => toPart(each, `messages.${index}.content.${at}`)) }];
  }
  if (sent.role === "tool") {
    const output = sent.error || sent.content.map((each) => each.text).join("");
    return [{ role: "tool", callId: sent.toolCallId, output, isError: !!sent.error }];
  }
  if (sent.role !== "assistant") return [];
  const calls = (sent.toolCalls ?? []).map(({ id: callId, function: { name, arguments: json } }) => ({
    callId,
    name,
    input: readArguments(json),
  }));
  return [{ role: "assistant", text: sent.content ?? "", calls }];
}

function toAnswer({ status, payload }: z.infer<typeof resumeEntry>, kind: ApprovalKind): ApprovalAnswer {
  if (status === "cancelled") return { decision: "deny" };
  if (takesAnswer(kind)) return { answer: payload };
  const { approved, reason, editedArgs } = validate(z.object({ payload: decision }), { payload }).payload;
  return approved ? { decision: "allow", input: editedArgs } : { decision: "deny", reason };
}

/** The app's context and state are what the user is looking at, and no instructions. */
function pageOf({ context, state }: RunBody): FileUpload | undefined {
  const hasState = state != null && JSON.stringify(state) !== "{}";
  const data = [...context, ...(hasState ? [{ description: "The app's state", value: state }] : [])];
  if (data.length === 0) return undefined;
  return validate(z.object({ context: pageContext }), { context: { type: "page", text: JSON.stringify(data) } })
    .context;
}

export const entriesOf = ({ messages }: RunBody): Entry[] => messages.flatMap(toEntries);

export function runRequest({ body, query, caller }: Call<unknown, { agent?: string }, RunBody>): ReplyRequest {
  const system = body.messages.flatMap((sent) =>
    sent.role === "system" || sent.role === "developer" ? [sent.content] : [],
  );
  const tools = readClientTools(body.tools);
  return {
    manner: uiReading(caller),
    agent: body.forwardedProps?.agent ?? query.agent ?? caller.token?.agent ?? "main",
    model: body.forwardedProps?.model,
    chat: body.threadId,
    field: "messages",
    entries: entriesOf(body),
    decisions: new Map(body.resume.map((entry) => [entry.interruptId, (kind) => toAnswer(entry, kind)])),
    tools: tools.length > 0 ? tools : undefined,
    page: pageOf(body),
    options: { instructions: system.join("\n\n") || undefined },
    attempt: "unique",
  };
}

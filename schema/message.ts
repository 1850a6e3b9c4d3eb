import { z } from "zod";
import { documentReference, pageContext } from "./attachment.ts";
import { clientTools } from "./client-tool.ts";
import { id, jsonObject, time } from "./common.ts";
import { modelRef } from "./config.ts";
import { runtimeName } from "./config/runtimes.ts";
import { filePart, fileUpload } from "./file.ts";
import { outputSchema } from "./output-schema.ts";
import type { Notes } from "./prompt.ts";

export const callResultStatus = z.enum(["ok", "error", "denied", "unknown"]);
export type CallResultStatus = z.infer<typeof callResultStatus>;

const signature = z.string().optional().describe("Opaque. Sent back only to the model that wrote the message.");

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string(), signature }),
  z.object({ type: z.literal("reasoning"), text: z.string(), signature, redacted: z.boolean().optional() }),
  z.object({
    type: z.literal("tool_call"),
    callId: z.string(),
    vendorId: z.string().optional(),
    name: z.string(),
    input: jsonObject,
    signature,
  }),
  z.object({
    type: z.literal("tool_result"),
    callId: z.string(),
    name: z.string(),
    status: callResultStatus,
    output: z.string(),
    files: z.array(filePart).optional(),
  }),
  filePart,
]);
export type Part = z.infer<typeof part>;
export type PartOf<Type extends Part["type"]> = Extract<Part, { type: Type }>;

export const partsOf = <Type extends Part["type"]>(parts: readonly Part[], type: Type): PartOf<Type>[] =>
  parts.filter((each): each is PartOf<Type> => each.type === type);

export const textOf = (parts: readonly Part[], separator = ""): string =>
  partsOf(parts, "text")
    .map(({ text }) => text)
    .join(separator);

export const message = z
  .object({
    id,
    sessionId: id,
    turnId: id.nullable().describe("The turn that took the message up or wrote it."),
    role: z.enum(["user", "assistant", "tool"]),
    author: z.string().nullable().describe("The user who sent it, or @ and the agent that wrote it."),
    model: z.string().nullable().describe("The provider/model that wrote it."),
    parts: z.array(part),
    text: z.string().describe("The text parts, joined."),
    pending: z.boolean().describe("True until the message joins the conversation that the model sees."),
    parentId: id.nullable().describe("The message before it in the conversation."),
    createdAt: time,
  })
  .meta({ id: "Message" });
export type Message = z.infer<typeof message>;

/** A message as the prompt compiler needs it. */
export type HistoryMessage = Pick<Message, "id" | "turnId" | "role" | "model" | "parts"> &
  Partial<Pick<Message, "author">> & {
    /** Its place on the chain. */
    depth?: number;
    notes?: Notes | null;
    /** It stands for the message of its id and all before it, and comes first. */
    isSummary?: boolean;
  };

const sentPart = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("text"), text: z.string() }),
  fileUpload,
  pageContext,
  documentReference,
]);

export const content = z
  .union([z.string(), z.array(z.unknown()).max(1000)], {
    error: 'Expected a string or an array of parts such as { "type": "text", "text": "Hello" }',
  })
  .meta({ anyOf: [{ type: "string" }, z.toJSONSchema(z.array(sentPart).max(1000), { io: "input" })] })
  .transform((value): unknown[] => (typeof value === "string" ? [{ type: "text", text: value }] : value))
  .pipe(z.array(sentPart))
  .refine((parts) => parts.some((each) => each.type !== "text" || each.text.trim() !== ""), "Must not be empty");

export const instructions = z
  .string()
  .max(200_000)
  .describe("Added to the system prompt, for the turn that takes it up.");

const sendMode = z.enum(["queue", "steer", "interrupt", "reject", "store"]);
export type SendMode = z.infer<typeof sendMode>;

export const sendBody = z
  .strictObject({
    content,
    mode: sendMode.default("queue").describe("What to do when a turn is active. `store` never starts a turn."),
    role: z.enum(["user", "assistant"]).default("user").describe("`assistant` needs the mode `store`."),
    model: modelRef.optional(),
    runtime: runtimeName.optional(),
    tools: clientTools.optional(),
    outputSchema: outputSchema.optional(),
    instructions: instructions.optional(),
    memory: z.boolean().optional().describe("False turns recall and learning off for the turn that takes it up."),
  })
  .refine((body) => !body.outputSchema || !["steer", "store"].includes(body.mode), {
    path: ["outputSchema"],
    error: 'It needs a turn of its own, which the modes "steer" and "store" do not start',
  })
  .refine(({ mode, role }) => role === "user" || mode === "store", {
    path: ["role"],
    error: 'An assistant message needs the mode "store"',
  });

export const accepted = z.object({ messageId: id, turnId: id.nullable() });

import { z } from "zod";
import type { Call } from "../../route.ts";
import { partsOr } from "../reply/fields.ts";
import type { ReplyRequest } from "../reply/request.ts";
import { type Entry, readArguments, type SentPart } from "../reply/transcript.ts";
import * as fields from "./fields.ts";

const { unsupported, joined, ignored } = fields;

const text = z.object({ type: z.enum(["input_text", "output_text"]), text: z.string() });

const userPart = z.discriminatedUnion("type", [
  text,
  z.object({ type: z.literal("input_image"), file_id: unsupported(), image_url: z.string() }),
  z.object({
    type: z.literal("input_file"),
    file_id: unsupported(),
    file_data: z.string().nullish(),
    file_url: z.string().nullish(),
    filename: z.string().nullish(),
  }),
]);

const type = z.literal("message");
const message = z.discriminatedUnion("role", [
  z.object({ type, role: z.literal("user"), content: partsOr("input_text", userPart) }),
  z.object({
    type,
    role: z.enum(["assistant", "system", "developer"]),
    content: partsOr("input_text", z.union([text, z.object({ refusal: z.string() })])),
  }),
]);

const item = z.preprocess(
  (value) => (value && typeof value === "object" ? { type: "message", ...value } : value),
  z.discriminatedUnion("type", [
    message,
    z.object({ type: z.literal("function_call"), call_id: z.string(), name: z.string().min(1), arguments: z.string() }),
    z.object({ type: z.literal("function_call_output"), call_id: z.string(), output: partsOr("input_text", text) }),
    z.object({ type: z.literal("reasoning") }),
    z.object({ type: z.literal("item_reference"), id: z.string().max(100) }),
  ]),
);
type Item = z.infer<typeof item>;

export const responsesBody = z.strictObject({
  ...fields.commonFields,
  input: z.preprocess(
    (value) => (typeof value === "string" ? [{ role: "user", content: value }] : value),
    z.array(item).min(1).max(10_000),
  ),
  instructions: z.string().nullish(),
  previous_response_id: z.string().max(100).nullish(),
  background: z.boolean().nullish(),
  tools: z.array(z.object({ type: fields.onlyFunctions, ...fields.functionFields, strict: ignored })).nullish(),
  tool_choice: fields.toolChoice(z.object({ type: z.literal("function"), name: z.string() })),
  text: z
    .object({
      format: z
        .discriminatedUnion("type", [
          z.object({ type: z.enum(["text", "json_object"]) }),
          z.object({ type: z.literal("json_schema"), name: ignored, strict: ignored, ...fields.schemaFields }),
        ])
        .nullish(),
      verbosity: unsupported("medium"),
    })
    .nullish(),
  reasoning: z.object({ effort: fields.effort }).nullish(),
  max_output_tokens: fields.maxTokens,
  include: unsupported([], ["reasoning.encrypted_content"]),
  truncation: ignored,
  stream_options: ignored,
  conversation: unsupported(),
  prompt: unsupported(),
  max_tool_calls: unsupported(),
  context_management: unsupported([]),
});
export type ResponsesBody = z.output<typeof responsesBody>;

function toPart(part: z.infer<typeof userPart>, at: string): SentPart {
  if (part.type === "input_image") return { url: part.image_url, field: `${at}.image_url` };
  if (part.type !== "input_file") return { text: part.text };
  const field = `${at}.${part.file_url ? "file_url" : "file_data"}`;
  return { url: part.file_url ?? part.file_data ?? "", name: part.filename ?? undefined, field };
}

function toEntries(items: Item[]): Entry[] {
  const entries: Entry[] = [];
  let inReferred = false;
  for (const [index, sent] of items.entries()) {
    if (isReference(sent)) [entries.length, inReferred] = [0, true];
    if (sent.type === "function_call_output" || (sent.type === "message" && sent.role === "user")) inReferred = false;
    if (inReferred) continue;
    if (sent.type === "function_call") {
      const call = { callId: sent.call_id, name: sent.name, input: readArguments(sent.arguments) };
      const last = entries.at(-1);
      if (last?.role === "assistant") last.calls.push(call);
      else entries.push({ role: "assistant", text: "", calls: [call] });
    } else if (sent.type === "function_call_output") {
      entries.push({ role: "tool", callId: sent.call_id, output: joined(sent.output) });
    } else if (sent.type === "message" && sent.role === "user") {
      entries.push({
        role: "user",
        parts: sent.content.map((part, at) => toPart(part, `input.${index}.content.${at}`)),
      });
    } else if (sent.type === "message" && sent.role === "assistant") {
      entries.push({ role: "assistant", text: joined(sent.content), calls: [] });
    }
  }
  return entries;
}

const isReference = (sent: Item) => sent.type === "item_reference";

/** An item's id holds its response's, and a reference to it stands for the conversation up to that response's end. */
export const referredResponse = ({ input }: ResponsesBody): string | undefined =>
  input.findLast(isReference)?.id.replace(/^[a-z]+_(.*)_\d+$/, "resp_$1");

export function responsesRequest(call: Call<unknown, unknown, ResponsesBody>): ReplyRequest {
  const { body } = call;
  const format = body.text?.format ?? { type: "text" };
  const system = body.input.map((sent) =>
    sent.type === "message" && (sent.role === "system" || sent.role === "developer") ? joined(sent.content) : "",
  );
  const asked = fields.readAsked(call, {
    ...body,
    functions: body.tools ?? [],
    choice: body.tool_choice,
    instructions: [body.instructions ?? "", ...system],
    schema: "schema" in format ? format.schema : format.type === "json_object" ? { type: "object" } : undefined,
    maxTokens: body.max_output_tokens,
    effort: body.reasoning?.effort,
  });
  const echo = {
    model: body.model,
    background: body.background ?? false,
    store: body.store ?? true,
    previous_response_id: body.previous_response_id ?? null,
    instructions: body.instructions ?? null,
    metadata: body.metadata ?? {},
    tools: body.tools ?? [],
    tool_choice: body.tool_choice ?? "auto",
    parallel_tool_calls: body.parallel_tool_calls ?? true,
    text: { format },
    temperature: body.temperature ?? null,
    top_p: body.top_p ?? null,
    max_output_tokens: body.max_output_tokens ?? null,
  };
  return { ...asked, entries: toEntries(body.input), field: "input", echo };
}

import { z } from "zod";
import type { Call } from "../../route.ts";
import { partsOr, toolCall } from "../reply/fields.ts";
import type { ReplyRequest } from "../reply/request.ts";
import { type Entry, readArguments, type SentPart } from "../reply/transcript.ts";
import * as fields from "./fields.ts";

const { unsupported, joined } = fields;

const text = z.object({ type: z.literal("text"), text: z.string() });
const texts = partsOr("text", text);

const userPart = z.discriminatedUnion("type", [
  text,
  z.object({ type: z.literal("image_url"), image_url: z.object({ url: z.string() }) }),
  z.object({
    type: z.literal("file"),
    file: z.object({ file_id: unsupported(), file_data: z.string(), filename: z.string().optional() }),
  }),
]);

const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer"]), content: texts }),
  z.object({ role: z.literal("user"), content: partsOr("text", userPart) }),
  z.object({
    role: z.literal("assistant"),
    content: partsOr("text", z.union([text, z.object({ refusal: z.string() })])).nullish(),
    tool_calls: z.array(toolCall).nullish(),
  }),
  z.object({ role: z.literal("tool"), tool_call_id: z.string(), content: texts }),
]);

const stop = z.string().max(1000);

export const chatBody = z.strictObject({
  ...fields.commonFields,
  messages: z.array(message).min(1).max(10_000),
  tools: z.array(z.object({ type: fields.onlyFunctions, function: z.object(fields.functionFields) })).nullish(),
  tool_choice: fields.toolChoice(z.object({ type: z.literal("function"), function: z.object({ name: z.string() }) })),
  response_format: z
    .discriminatedUnion("type", [
      z.object({ type: z.enum(["text", "json_object"]) }),
      z.object({ type: z.literal("json_schema"), json_schema: z.object(fields.schemaFields) }),
    ])
    .nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  max_tokens: fields.maxTokens,
  max_completion_tokens: fields.maxTokens,
  reasoning_effort: fields.effort,
  prediction: fields.ignored,
  n: unsupported(1),
  stop: z.union([stop, z.array(stop).max(16)]).nullish(),
  seed: z.number().refine(Number.isInteger, "Expected an integer").nullish(),
  frequency_penalty: unsupported(0),
  presence_penalty: unsupported(0),
  logit_bias: unsupported({}),
  logprobs: unsupported(false),
  modalities: unsupported(["text"]),
  verbosity: unsupported("medium"),
  audio: unsupported(),
  functions: unsupported([]),
  function_call: unsupported("none", "auto"),
  web_search_options: unsupported(),
});
export type ChatBody = z.output<typeof chatBody>;

function toPart(part: z.infer<typeof userPart>, at: string): SentPart {
  if (part.type === "text") return { text: part.text };
  if (part.type === "image_url") return { url: part.image_url.url, field: `${at}.image_url.url` };
  return { url: part.file.file_data, name: part.file.filename, field: `${at}.file.file_data` };
}

function toEntries(sent: z.infer<typeof message>, index: number): Entry[] {
  switch (sent.role) {
    case "user":
      return [{ role: "user", parts: sent.content.map((part, at) => toPart(part, `messages.${index}.content.${at}`)) }];
    case "assistant": {
      const calls = (sent.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => ({
        callId: id,
        name,
        input: readArguments(json),
      }));
      return [{ role: "assistant", text: joined(sent.content), calls }];
    }
    case "tool":
      return [{ role: "tool", callId: sent.tool_call_id, output: joined(sent.content) }];
    default:
      return [];
  }
}

export function chatRequest(call: Call<unknown, unknown, ChatBody>): ReplyRequest {
  const { body } = call;
  const { response_format: format, tool_choice: choice } = body;
  const asked = fields.readAsked(call, {
    ...body,
    functions: (body.tools ?? []).map((tool) => tool.function),
    choice: typeof choice === "string" ? choice : choice?.function,
    instructions: body.messages.map((sent) =>
      sent.role === "system" || sent.role === "developer" ? joined(sent.content) : "",
    ),
    schema:
      format?.type === "json_schema"
        ? format.json_schema.schema
        : format?.type === "json_object"
          ? { type: "object" }
          : undefined,
    maxTokens: body.max_completion_tokens ?? body.max_tokens,
    effort: body.reasoning_effort,
  });
  return { ...asked, entries: body.messages.flatMap(toEntries), field: "messages" };
}

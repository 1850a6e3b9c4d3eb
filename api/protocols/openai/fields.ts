// What Chat Completions and Responses have in common in a request.
import { z } from "zod";
import { findAgent } from "../../../activities/routing/models.ts";
import { jsonObject } from "../../../schema/common.ts";
import { toolName } from "../../../schema/config.ts";
import { outputSchema } from "../../../schema/output-schema.ts";
import { Refusal } from "../../../schema/refusal.ts";
import type { Call } from "../../route.ts";
import { readClientTools } from "../reply/fields.ts";
import type { Manner, ReplyRequest } from "../reply/request.ts";

export const manner: Manner = { settles: ["client_tool", "question"], replays: false };

/** A parameter that would change the result, and is accepted only at a value that changes nothing. */
export function unsupported(...neutral: unknown[]) {
  const values = neutral.map((value) => JSON.stringify(value));
  const advice = values.length > 0 ? `Leave it out, or send ${values.join(" or ")}` : "Leave it out";
  return z
    .unknown()
    .refine((value) => value == null || values.includes(JSON.stringify(value)), `This is not supported. ${advice}`)
    .optional();
}

export const ignored = z.unknown().optional().describe("Ignored.");

export const effort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh"]).nullish();
const efforts = { none: "none", minimal: "low", low: "low", medium: "medium", high: "high", xhigh: "high" } as const;

export const functionFields = {
  name: toolName,
  description: z.string().nullish(),
  parameters: jsonObject.nullish(),
};
type FunctionTool = z.infer<z.ZodObject<typeof functionFields>>;

export const onlyFunctions = z.literal("function", 'Only "function" is supported. The agent brings its own tools');
export const schemaFields = { schema: outputSchema };
export const maxTokens = z.int().positive().nullish();

/** `named` is the protocol's way to name one function. */
export const toolChoice = <Named extends z.ZodType>(named: Named) =>
  z.union([z.enum(["auto", "none", "required"]), named], 'Expected "auto", "none", "required" or a function').nullish();

export const commonFields = {
  model: z.string().max(256).describe("An agent."),
  stream: z.boolean().nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  store: z.boolean().nullish(),
  metadata: z.record(z.string().max(64), z.string().max(512)).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  top_logprobs: unsupported(0),
  moderation: unsupported(),
  user: ignored,
  safety_identifier: ignored,
  service_tier: ignored,
  prompt_cache_key: ignored,
  prompt_cache_options: ignored,
  prompt_cache_retention: ignored,
};

export interface Asked extends z.infer<z.ZodObject<typeof commonFields>> {
  functions: FunctionTool[];
  choice: "auto" | "none" | "required" | { name: string } | null | undefined;
  stop?: string | string[] | null;
  seed?: number | null;
  instructions: string[];
  schema: Record<string, unknown> | undefined;
  maxTokens: z.infer<typeof maxTokens>;
  effort: z.infer<typeof effort>;
}

export function requireAgent({ config }: Call, name: string): void {
  if (findAgent(config.current, name)) return;
  const agents = Object.keys(config.current.agents).join(", ");
  throw new Refusal(404, "model_not_found", `model: It names an agent, and there is no "${name}". Try ${agents}.`);
}

/** A template that a chat app has not filled in is no value. */
export function header({ http }: Call, ...names: string[]): string | undefined {
  const value = names.map((name) => http.req.header(name)).find((each) => each && !/^(\{\{.*|None|null)$/.test(each));
  if (value && value.length > 255)
    throw new Refusal(400, "invalid_request", `${names[0]}: Use at most 255 characters.`);
  return value;
}

function forcedTools({ choice, functions }: Asked): string[] | undefined {
  if (!choice || choice === "auto" || choice === "none") return undefined;
  const names = functions.map(({ name }) => name).filter((name) => choice === "required" || name === choice.name);
  if (names.length > 0) return names;
  throw new Refusal(400, "invalid_request", "tool_choice: Only a function that is in `tools` can be forced.");
}

export function readAsked(call: Call, asked: Asked): Omit<ReplyRequest, "entries" | "field"> {
  const tools = readClientTools(asked.functions);
  const stop = [asked.stop ?? []].flat().filter(Boolean);
  const messageId = header(call, "X-Perdure-Message", "X-OpenWebUI-Message-Id");
  const count = call.http.req.header("x-stainless-retry-count") ?? "";
  const attempt = /^\d{1,4}$/.test(count) ? Number(count) : undefined;
  return {
    manner,
    agent: asked.model,
    chat: header(call, "X-Perdure-Chat", "X-OpenWebUI-Chat-Id"),
    tools: tools.length > 0 ? tools : undefined,
    outputSchema: asked.schema,
    options: {
      instructions: asked.instructions.filter(Boolean).join("\n\n") || undefined,
      temperature: asked.temperature ?? undefined,
      maxOutputTokens: asked.maxTokens ?? undefined,
      reasoningEffort: asked.effort ? efforts[asked.effort] : undefined,
      withoutTools: asked.choice === "none" || undefined,
      mustCall: forcedTools(asked),
      oneCall: (asked.parallel_tool_calls === false && tools.length > 0) || undefined,
      stop: stop.length > 0 ? stop : undefined,
      topP: asked.top_p === 1 ? undefined : (asked.top_p ?? undefined),
      seed: asked.seed ?? undefined,
    },
    nonce: messageId ?? call.http.req.header("idempotency-key"),
    attempt: messageId && !attempt ? "unique" : attempt,
  };
}

export const joined = (parts?: ({ text: string } | { refusal: string })[] | null): string =>
  (parts ?? []).map((part) => ("text" in part ? part.text : part.refusal)).join("");

import { z } from "zod";
import { contextMode } from "./context.ts";
import { count } from "./fields.ts";
import { presets as table } from "./presets.ts";
import { subscription } from "./runtimes.ts";

const dollars = z.number().nonnegative();
const baseUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, "Put credentials in apiKey or headers");
const protocol = z.enum(["openai-chat", "openai-responses", "anthropic", "gemini", "bedrock", "ollama", "demo"]);
const headerValue = z
  .string()
  .trim()
  .regex(/^[ -~]*$/, "Use printable ASCII only");

export const reasoningEffort = z.enum(["none", "low", "medium", "high"]);
export type ReasoningEffort = z.infer<typeof reasoningEffort>;

/** How a server differs from others of its protocol. A model's own value outranks its provider's, then the preset's. */
const traits = z
  .strictObject({
    images: z.boolean(),
    pdfs: z.boolean(),
    strictTools: z.boolean(),
    nativeOutput: z.enum(["always", "without-tools", "never"]),
    maxTokensField: z.enum(["max_tokens", "max_completion_tokens"]),
    reasoningField: z.enum(["reasoning_content", "reasoning", "content", "none"]),
    reasoningRequired: z.boolean(),
    mistralHistory: z.boolean(),
    promptCache: z.boolean(),
  })
  .partial();
export type Traits = z.output<typeof traits>;

const preset = traits.extend({
  protocol,
  baseUrl: baseUrl.optional(),
  /** `<variable>_API_KEY` and `<variable>_BASE_URL` are read from the environment. */
  variable: z.string().optional(),
  /** The provider's id in the price library. */
  catalog: z.string().optional(),
  free: z.boolean().optional(),
  /** What answers when nothing but the key is given. */
  model: z.string().optional(),
});
export type Preset = z.output<typeof preset>;
export const presets = z.record(z.string(), preset).parse(table);

const model = traits.extend({
  contextWindow: count.optional(),
  maxOutputTokens: count.optional(),
  contextMode: contextMode.optional(),
  /** Holds the text back until a closing reasoning tag. */
  startsInReasoning: z.boolean().optional(),
  /** US dollars for a million tokens. */
  price: z
    .strictObject({ input: dollars, output: dollars, cacheRead: dollars.optional(), cacheWrite: dollars.optional() })
    .optional(),
});
export type ModelConfig = z.output<typeof model>;

/** Whose service a protocol means when no URL is given. */
const vendors: Partial<Record<Preset["protocol"], string>> = { "openai-chat": "openai", "openai-responses": "openai" };

export const provider = traits
  .extend({
    preset: z.enum(Object.keys(presets)).optional(),
    protocol: protocol.optional(),
    baseUrl: baseUrl.optional(),
    apiKey: headerValue.optional(),
    subscription: subscription.optional(),
    headers: z.record(z.string().regex(/^[\w-]+$/, "Expected a header name"), headerValue).optional(),
    region: z
      .string()
      .regex(/^[a-z0-9-]+$/, 'Expected a region such as "us-east-1"')
      .optional(),
    project: z.string().optional(),
    credentials: z
      .union([
        z.literal("default"),
        z.strictObject({ accessKeyId: z.string(), secretAccessKey: z.string(), sessionToken: z.string().optional() }),
      ])
      .optional(),
    models: z.record(z.string().min(1), model).default({}),
  })
  .transform((given, context) => {
    const implied = given.protocol && !given.baseUrl ? (vendors[given.protocol] ?? given.protocol) : undefined;
    const name = given.preset ?? implied;
    const known = presets[name ?? ""];
    const chosen = given.protocol ?? known?.protocol;
    const refuse = (field: string, message: string) => {
      context.addIssue({ code: "custom", path: [field], message });
      return z.NEVER;
    };
    if (!chosen) return refuse("protocol", "Name a protocol or a preset");
    if (name === "azure" && !given.baseUrl) {
      return refuse("baseUrl", "Azure needs one, such as https://RESOURCE.openai.azure.com/openai/v1");
    }
    if (name === "vertex" && given.credentials && !given.project) return refuse("project", "Name the Cloud project");
    const needed = given.subscription && (given.subscription.token ? "anthropic" : "openai-responses");
    if (needed && chosen !== needed) return refuse("subscription", `This kind needs the protocol ${needed}`);
    if (needed && given.apiKey) return refuse("subscription", "Give this or an apiKey, not both");
    const url =
      given.baseUrl ?? (given.subscription?.authFile ? "https://chatgpt.com/backend-api/codex" : known?.baseUrl);
    const usualModel = given.preset && known?.model;
    return {
      ...given,
      protocol: chosen,
      ...(known && { preset: name }),
      ...(url && { baseUrl: url }),
      ...(usualModel && { usualModel }),
    };
  });
export type ProviderConfig = z.output<typeof provider>;

export const presetOf = ({ preset: name }: ProviderConfig): Preset | undefined => presets[name ?? ""];

export const traitsOf = (settings: ProviderConfig, name: string): Traits => ({
  ...presetOf(settings),
  ...settings,
  ...settings.models[name],
});

/** The values that must never appear in a log or a stored error. */
export const secretsOf = ({
  apiKey,
  headers = {},
  credentials,
  subscription: login,
}: ProviderConfig): (string | undefined)[] => [
  apiKey,
  login?.token,
  ...Object.entries(headers).flatMap(([name, value]) => (/auth|key|token|secret/i.test(name) ? [value] : [])),
  ...(typeof credentials === "object" ? [credentials.secretAccessKey, credentials.sessionToken] : []),
];

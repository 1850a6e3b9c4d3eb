import type { ProviderConfig, ReasoningEffort } from "../../schema/config/providers.ts";
import type { FilePart } from "../../schema/file.ts";
import type { Message, Part } from "../../schema/message.ts";
import type { Usage } from "../../schema/turn.ts";

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  /** Set by `adaptRequest`, once the schema is in the form that strict mode takes. */
  strict?: boolean;
}

/** `data` is base64. `withFiles` loads it, and puts words in the place of a file that the model cannot take. */
export type PromptFile = FilePart & { data?: string; textTokens?: number };
export type PromptPart = Exclude<Part, FilePart> | PromptFile;

/**
 * Ready for any provider: no part is blank, signatures are this model's own, each `callId` is the id to send,
 * and one `tool` message holds all of a step's results, in the order of its calls.
 */
export interface PromptMessage {
  role: Message["role"];
  parts: PromptPart[];
  /** Another model wrote it. */
  foreign?: boolean;
}

export interface ModelRequest {
  /** The provider's own name for the model. */
  model: string;
  system: string;
  messages: PromptMessage[];
  tools: ToolSpec[];
  toolChoice: "auto" | "none";
  maxOutputTokens?: number;
  /** What the window has left, for a protocol that must name a cap. */
  outputRoom?: number;
  /** The same for requests that share a beginning. Without it, nothing asks for caching. */
  cacheKey?: string;
  reasoningEffort?: ReasoningEffort;
  temperature?: number;
  topP?: number;
  seed?: number;
  /** Enforced by the provider only where it can be. The caller must still ask for a call in words, and check. */
  mustCall?: boolean;
  /** Enforced by the provider only where it can be. The caller must still ask for it in words, and validate. */
  outputSchema?: Record<string, unknown>;
}

/** `unknown`: the stream reached its last event, but nothing says that the model had ended by itself. */
export type FinishReason = "stop" | "unknown" | "length" | "content_filter";

export type ModelEvent =
  | { type: "text" | "reasoning"; delta: string }
  /** Signs the part that is being streamed, or an empty one, and closes it. */
  | { type: "signature"; of: "text" | "reasoning"; signature: string; redacted?: boolean }
  | { type: "tool_call"; vendorId?: string; name: string; arguments: string; signature?: string }
  /** Sent only after the protocol's terminal event. A stream that ends without it was cut. */
  | { type: "finish"; reason: FinishReason; vendorReason: string | null; usage: Usage | null };

export interface Transport {
  signal: AbortSignal;
  /** Keeps the idle deadline. Every request must go through it. */
  fetch: typeof fetch;
  /** The last bytes of the response so far, for what an SDK reads and does not report. */
  tail: () => string;
}

export type Provider = (
  settings: ProviderConfig,
  request: ModelRequest,
  transport: Transport,
) => AsyncIterable<ModelEvent>;

export interface EmbeddingRequest {
  model: string;
  input: string[];
  dimensions?: number;
}

export type Embedder = (
  settings: ProviderConfig,
  request: EmbeddingRequest,
  transport: Transport,
) => Promise<{ vectors: number[][]; inputTokens: number | null }>;

export type ToolCallEvent = Extract<ModelEvent, { type: "tool_call" }>;

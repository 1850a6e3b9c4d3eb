import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { type ModelHealth, noteModelFailure, noteModelSuccess } from "../../infra/stores/model-health.ts";
import { closeRequest, type RequestResult } from "../../infra/stores/model-requests.ts";
import type { SentPrompt } from "../../infra/stores/prompts.ts";
import type { Limits } from "../../schema/config.ts";
import type { Usage } from "../../schema/turn.ts";
import { ModelError } from "../providers/failure.ts";
import { modelFacts } from "../providers/model-facts.ts";
import type { ModelEvent, ModelRequest } from "../providers/provider.ts";
import type { StreamOptions } from "../providers/stream-model.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { setbackFor } from "../routing/setback.ts";
import type { Runtime } from "../runtimes/runtime.ts";
import { traceModel } from "../telemetry/trace-model.ts";

interface Circumstances {
  /** Of its open row in the request log. */
  id: string;
  model: ResolvedModel;
  runtime: Runtime;
  fallback: boolean;
  limits: Limits;
  health: readonly ModelHealth[];
}

function estimateUsage({ system, messages, tools }: ModelRequest, outputChars: number): Usage {
  const tokens = (chars: number) => Math.ceil(chars / 4);
  const parts = messages.flatMap((message) => message.parts).filter(({ type }) => type !== "file");
  const inputTokens = tokens(JSON.stringify([system, parts, tools]).length);
  const unknown = { cacheReadTokens: null, cacheWriteTokens: null, reasoningTokens: null };
  return { inputTokens, outputTokens: tokens(outputChars), ...unknown };
}

/** One upstream attempt, measured for the request log, the budgets and the model's health. */
export class MeteredCall {
  readonly #of: Circumstances;
  #measured: Omit<RequestResult, "model" | "fallback"> | undefined;

  /** Set for a step's own call. */
  prompt: SentPrompt | undefined;

  constructor(circumstances: Circumstances) {
    this.#of = circumstances;
  }

  get wasSent(): boolean {
    return this.#measured !== undefined;
  }

  /** Throws a ModelError, or the signal's reason. */
  async run(request: ModelRequest, options: StreamOptions, onEvent: (event: ModelEvent) => void): Promise<void> {
    const { model, runtime, limits } = this.#of;
    const start = performance.now();
    const elapsed = () => Math.round(performance.now() - start);
    let firstOutputMs: number | undefined;
    let finish: Extract<ModelEvent, { type: "finish" }> | undefined;
    let chars = 0;
    try {
      const events = runtime(model.provider, request, { ...options, maxChars: limits.maxAnswerChars });
      for await (const event of traceModel(model, request, events)) {
        firstOutputMs ??= elapsed();
        if (event.type === "finish") finish = event;
        else chars += "delta" in event ? event.delta.length : "arguments" in event ? event.arguments.length : 0;
        onEvent(event);
      }
    } finally {
      const durationMs = elapsed();
      const usage = finish?.usage ?? null;
      // Or a budget could be dodged by cancelling each answer just before its end.
      const charged = usage ?? (chars > 0 ? estimateUsage(request, chars) : null);
      const cost = modelFacts(model).cost(charged);
      const chargedTokens = (charged && charged.inputTokens + charged.outputTokens) || 0;
      this.#measured = {
        usage,
        costUsd: usage && cost,
        chargedTokens,
        chargedUsd: cost ?? 0,
        firstOutputMs,
        durationMs,
      };
    }
    if (finish?.reason === "content_filter") {
      throw new ModelError("content_policy_blocked", `A filter stopped the answer (${finish.vendorReason}).`);
    }
  }

  /** The queries that record how the call went. They lock rows that all sessions share, so they go last. */
  record(sql: Sql, end: ModelError | "answered" | "interrupted", { addToTurn = true } = {}): Query[] {
    const { id, model, fallback, limits, health } = this.#of;
    const close = (fault: Partial<RequestResult>) =>
      closeRequest(sql, id, { ...this.#measured!, ...fault, model: model.ref, fallback }, { addToTurn });
    if (end === "interrupted") return [close({ reason: end })];
    if (end === "answered") {
      const wasAiling = health.some((row) => row.model === model.ref);
      return [close({}), ...(wasAiling ? [noteModelSuccess(sql, model.ref)] : [])];
    }
    const { reason, message, status, retryAfterMs } = end;
    const setback = setbackFor(end, limits);
    return [
      close({ reason, error: message, httpStatus: status, retryAfterMs }),
      ...(setback ? [noteModelFailure(sql, model.ref, setback)] : []),
    ];
  }
}

import { AsyncLocalStorage } from "node:async_hooks";
import { ROOT_CONTEXT, type Span, type SpanContext, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import type { Attributes } from "@opentelemetry/api";
import { RandomIdGenerator } from "@opentelemetry/sdk-trace";
import type { Query, Sql } from "../postgres/connect.ts";
import { repeat } from "../repeat.ts";
import { createProvider } from "./provider.ts";
import { formatTraceparent, parseTraceparent } from "./traceparent.ts";
import { takeEndedTurns, turnContext, turnSpanId } from "./turn-spans.ts";

interface SpanOptions {
  kind?: keyof typeof SpanKind;
  attributes?: Attributes;
  /** Without it, the span that `within` made current. Null starts a trace. */
  parent?: SpanContext | null;
  startTime?: Date;
}

export type Tracing = ReturnType<typeof createTracing>;

export function createTracing(sql: Sql, endpoint: string, env: NodeJS.ProcessEnv) {
  const current = new AsyncLocalStorage<SpanContext>();
  const random = new RandomIdGenerator();
  let chosenId: string | undefined;
  const provider = createProvider(endpoint, env, {
    generateTraceId: () => random.generateTraceId(),
    generateSpanId: () => chosenId ?? random.generateSpanId(),
  });
  const tracer = provider.getTracer("perdure");

  function start(name: string, { kind = "INTERNAL", parent = current.getStore(), ...rest }: SpanOptions): Span {
    const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
    return tracer.startSpan(name, { kind: SpanKind[kind], ...rest }, context);
  }

  /** `errorType` is a code. An error's text may quote content. */
  function end(span: Span, errorType?: string | null, at?: Date): void {
    if (errorType) span.setAttribute("error.type", errorType).setStatus({ code: SpanStatusCode.ERROR });
    span.end(at);
  }

  async function reportTurns(): Promise<void> {
    for (const { id, agent, traceparent, startTime, endedAt, errorType, attributes } of await takeEndedTurns(sql)) {
      chosenId = turnSpanId(id);
      const span = start(`invoke_agent ${agent}`, { parent: parseTraceparent(traceparent), startTime, attributes });
      chosenId = undefined;
      end(span, errorType, endedAt);
    }
  }
  const stopReporting = repeat("Tracing ended turns", 1000, reportTurns);

  return {
    start,
    end,
    capturesContent: env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT === "true",
    within: <T>(span: Span, work: () => T): T => current.run(span.spanContext(), work),
    turnContext: turnContext(sql),
    /** Ahead of a transaction's other queries, it puts the turns and batches that they make under the current span. */
    mark(tx: Sql): Query {
      const parent = current.getStore();
      // Work that nothing traced has asked for, such as a run that the reconciler starts, begins a trace here.
      const root = parent ? undefined : start("background", {});
      root?.end();
      return tx`select set_config('perdure.traceparent', ${formatTraceparent(parent ?? root!.spanContext())}, true)`;
    },
    async stop() {
      await stopReporting();
      await reportTurns().catch(() => {});
      await provider.shutdown().catch(() => {});
    },
  };
}

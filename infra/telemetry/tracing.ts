import type { Sql } from "../postgres/connect.ts";
import type { Tracing } from "./tracer.ts";

/** Undefined, with none of OpenTelemetry loaded, unless the environment names a collector. */
export let tracing: Tracing | undefined;

/** Resolves with a way to send the last spans and stop. */
export async function startTracing(sql: Sql, env = process.env): Promise<() => Promise<unknown>> {
  const wanted = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  if (!wanted || env.OTEL_SDK_DISABLED === "true" || env.OTEL_TRACES_EXPORTER === "none") return async () => {};
  const started = (tracing = (await import("./tracer.ts")).createTracing(sql, wanted, env));
  return () => started.stop();
}

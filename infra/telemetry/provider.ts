import { diag, DiagLogLevel } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  type IdGenerator,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import manifest from "../../package.json" with { type: "json" };
import { log } from "../log.ts";
import { SetupError } from "../settings.ts";

/** The exporter reads its own variables. These are the ones that it would get wrong without a word. */
export function createProvider(endpoint: string, env: NodeJS.ProcessEnv, idGenerator: IdGenerator): TracerProvider {
  if (!/^https?:$/.test(URL.parse(endpoint)?.protocol ?? "")) {
    throw new SetupError("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://127.0.0.1:4318.");
  }
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || "http/protobuf";
  if (protocol !== "http/protobuf") {
    throw new SetupError(`OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf, not "${protocol}".`);
  }
  const ratio = Number(env.OTEL_TRACES_SAMPLER_ARG || 1);
  if (!(ratio >= 0 && ratio <= 1)) throw new SetupError("OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1.");

  // A component's logger passes its own name first, and then the message.
  const warn = (...parts: unknown[]) =>
    log.warn(["OpenTelemetry", ...parts.filter((part) => typeof part === "string")].join(": ").slice(0, 300));
  diag.setLogger({ error: warn, warn, info: warn, debug: warn, verbose: warn }, DiagLogLevel.WARN);
  return new TracerProvider({
    idGenerator,
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "perdure", "service.version": manifest.version }))
      .merge(detectResources({ detectors: [envDetector] })),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(ratio) }),
    spanLimits: { attributeValueLengthLimit: 65_536 },
    spanProcessors: [new BatchSpanProcessor({ exporter: new OTLPTraceExporter(), scheduledDelayMillis: 1000 })],
  });
}

import { z } from "zod";
import { sameSecret } from "../../infra/digests.ts";
import { exposition } from "../../infra/telemetry/exposition.ts";
import { readMetrics } from "../../infra/telemetry/metrics.ts";
import { route } from "../route.ts";

export const metricRoutes = [
  route({
    method: "get",
    path: "/metrics",
    summary: "Read the installation's metrics, for Prometheus. PERDURE_METRICS_KEY opens this route too, and no other",
    admin: true,
    identify(_, request) {
      const key = process.env.PERDURE_METRICS_KEY;
      const matches = key && sameSecret(request.header("authorization") ?? "", `Bearer ${key}`);
      return matches ? Promise.resolve({ userId: "metrics", admin: true }) : undefined;
    },
    returns: z.string(),
    mediaType: "text/plain",
    handle: readMetrics,
    respond: (metrics, { http }) =>
      http.text(exposition(metrics), 200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" }),
  }),
];

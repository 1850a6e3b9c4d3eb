import { readFileSync } from "node:fs";
import { connectionDefaults } from "../../temporal.config.ts";

export interface TemporalSettings {
  address: string;
  namespace: string;
  taskQueue: string;
  uiUrl: string | undefined;
  apiKey?: string;
  tls?:
    | false
    | { serverNameOverride?: string; serverRootCACertificate?: Buffer; clientCertPair?: { crt: Buffer; key: Buffer } };
}

/** Reads Temporal's standard variables. As in its own tools, an API key or any TLS variable turns TLS on. */
export function outsideTemporal(address: string, env = process.env): TemporalSettings {
  const pem = (name: string) => {
    const [data, path] = [env[`TEMPORAL_TLS_${name}_DATA`], env[`TEMPORAL_TLS_${name}_PATH`]];
    return data ? Buffer.from(data) : path ? readFileSync(path) : undefined;
  };
  const [ca, crt, key] = [pem("SERVER_CA_CERT"), pem("CLIENT_CERT"), pem("CLIENT_KEY")];
  const serverNameOverride = env.TEMPORAL_TLS_SERVER_NAME || undefined;
  const apiKey = env.TEMPORAL_API_KEY || undefined;
  const secure = env.TEMPORAL_TLS ? /^(true|1)$/i.test(env.TEMPORAL_TLS) : apiKey || ca || crt || serverNameOverride;
  return {
    address,
    namespace: env.TEMPORAL_NAMESPACE || connectionDefaults.namespace,
    taskQueue: env.PERDURE_TASK_QUEUE || connectionDefaults.taskQueue,
    uiUrl: env.PERDURE_TEMPORAL_UI_URL || undefined,
    apiKey,
    tls: secure
      ? { serverNameOverride, serverRootCACertificate: ca, clientCertPair: crt && key && { crt, key } }
      : false,
  };
}

export const workflowUrl = ({ uiUrl, namespace }: TemporalSettings, workflowId: string): string | null =>
  uiUrl ? `${uiUrl.replace(/\/$/, "")}/namespaces/${namespace}/workflows/${encodeURIComponent(workflowId)}` : null;

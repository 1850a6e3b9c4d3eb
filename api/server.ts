import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Backend } from "../infra/backend.ts";
import { guardSecrets } from "../infra/log.ts";
import { adminKeyFile, keptSecret, type Settings, SetupError } from "../infra/settings.ts";
import { createSignInLink } from "../infra/stores/sign-ins.ts";
import { createApp } from "./app.ts";

export interface ApiServer {
  url: string;
  /** Signs one browser in to the console as the admin. */
  signInLink(): Promise<string>;
  stop(): Promise<void>;
}

export async function startApi(backend: Backend, { home, host, port }: Settings): Promise<ApiServer> {
  const adminKey = process.env.PERDURE_API_KEY || keptSecret(home, adminKeyFile, "pd_");
  guardSecrets(adminKey);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const listener = getRequestListener(createApp(backend, adminKey, stopping.signal).fetch as never, {
    overrideGlobalObjects: false,
  });
  const server = createServer((request, response) => void listener(request, response));
  // Longer than the idle timeouts of common load balancers, so that they close first.
  server.keepAliveTimeout = 75_000;
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    throw new SetupError(
      `The API cannot listen on ${host}:${port} (${error.message}). Set PERDURE_PORT or PERDURE_HOST.`,
    );
  });

  const reachable = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  const url = `http://${reachable}:${(server.address() as AddressInfo).port}`;
  return {
    url,
    signInLink: async () => (await createSignInLink(backend.db.sql, url, adminKey, null)).url,
    async stop() {
      stopping.abort();
      using _idle = setInterval(() => server.closeIdleConnections(), 50);
      using _deadline = setTimeout(() => server.closeAllConnections(), 3000);
      await new Promise((closed) => server.close(closed));
    },
  };
}

import { once } from "node:events";

/** Starts a server on a free port of the loopback address. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const host = `127.0.0.1:${port}`;
  return { port, host, url: `http://${host}`, close: () => server.close().closeAllConnections?.() };
}

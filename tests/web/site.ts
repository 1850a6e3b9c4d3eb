import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { listen } from "../support/listen.ts";

export const redirect = (location) => (response) => response.writeHead(302, { location }).end();
export const typed =
  (type, body, headers = {}) =>
  (response) =>
    response.writeHead(200, { "content-type": type, ...headers }).end(body);

/** A loopback server. Each path gives a text, or is a function of the response. */
export async function startSite(pages) {
  const requests = [];
  let connections = 0;
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await text(request) });
    const page = pages[url.split("?")[0]];
    if (typeof page === "function") page(response, requests.at(-1));
    else response.writeHead(page ? 200 : 404).end(page ?? "No such page");
  }).on("connection", () => connections++);
  const { port, host, url, close } = await listen(server);
  return {
    port,
    host,
    url,
    requests,
    connections: () => connections,
    close,
  };
}

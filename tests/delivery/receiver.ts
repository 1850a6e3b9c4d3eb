import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { listen } from "../support/listen.ts";

/** A loopback server that keeps what is posted to each path, and answers as that path's function says. */
export async function startReceiver() {
  const endpoints = new Map();
  const server = createServer(async (request, response) => {
    const { posts, answer } = endpoints.get(request.url);
    const number = posts.push({ headers: request.headers, body: await text(request) }) - 1;
    response.writeHead(...[await answer(number)].flat()).end();
  });
  const { host, close } = await listen(server);
  return {
    host,
    endpoint(answer = () => 204) {
      const [path, posts] = [`/${endpoints.size}`, []];
      endpoints.set(path, { posts, answer });
      return { url: `http://${host}${path}`, posts };
    },
    close,
  };
}

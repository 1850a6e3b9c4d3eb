import { once } from "node:events";
import { request } from "node:http";

const hangsAfter = 60_000;
const followsFor = 150;

/** Unlike fetch, it sends the path as it is. It leaves a stream early, and rejects on a hang or a broken answer. */
export async function send(url, { method, path, headers, body = "" }) {
  const { hostname, port } = new URL(url);
  const signal = AbortSignal.timeout(hangsAfter);
  const length = { "content-length": Buffer.byteLength(body) };
  const outgoing = request({ hostname, port, method, path, headers: { ...headers, ...length }, signal });
  const [response] = await once(outgoing.on("error", () => {}).end(body), "response");
  const isStream = response.headers["content-type"]?.startsWith("text/event-stream");
  let text = "";
  const ended = once(
    response.setEncoding("utf8").on("data", (chunk) => (text += chunk)),
    "end",
  );
  let left = false;
  using _leave = isStream ? setTimeout(() => ((left = true), outgoing.destroy()), followsFor) : undefined;
  await ended.catch((error) => left || Promise.reject(error));
  const isJson = text && response.headers["content-type"]?.startsWith("application/json");
  return {
    status: response.statusCode,
    text,
    json: isJson && !path.includes("/blobs/") ? JSON.parse(text) : undefined,
  };
}

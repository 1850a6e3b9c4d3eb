import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { createServer, get } from "node:http";
import { test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { createApp } from "../../api/app.ts";
import { listen } from "../support/listen.ts";
import { gate } from "../support/wait.ts";

test("a client that leaves while its key is looked up leaves nothing behind", async (t) => {
  const [lookup, stopping] = [gate(), new AbortController()];
  const sql = async () => (await lookup.pass(), [{ userId: "a" }]);
  const config = { current: { cors: { origins: [] }, limits: { requestsPerMinute: 10 } } };
  const app = createApp({ db: { sql }, config }, "admin", stopping.signal);
  let answered: Response | Promise<Response>, closed: Promise<unknown>;
  const serve = (request, env) => ((closed = once(env.outgoing, "close")), (answered = app.fetch(request, env)));
  const { url, close } = await listen(createServer(getRequestListener(serve)));
  t.after(close);

  const request = get(`${url}/v1/me`, { headers: { authorization: "Bearer key" } }).on("error", () => {});
  await lookup.reached;
  request.destroy();
  await closed;
  lookup.open();
  assert.equal((await answered).status, 200);
  assert.deepEqual(getEventListeners(stopping.signal, "abort"), []);
});

import { once } from "node:events";
import { createServer } from "node:http";
import { stopService } from "../../../infra/embedded/supervise.ts";
import { startPerdure } from "../../support/perdure.ts";
import { eventually } from "../../support/wait.ts";
import { installMeter, openMeter } from "./meter.ts";
import { reply } from "./objects.ts";

const configFor = (receiver) => (mock) => ({
  routing: { priority: [`chat/${mock.script(reply, "default").name}`], fallbacks: [], adaptive: { mode: "shadow" } },
  web: { privateHosts: [new URL(receiver).host] },
  retention: { sessions: "365d", modelRequests: "365d", auditLog: "365d", notifications: "365d" },
  learning: { pause: "1h" },
});

/** Perdure with a meter on its database. */
export async function startInstance() {
  await using stack = new AsyncDisposableStack();
  const webhooks = createServer((_, response) => response.end())
    .listen(0, "127.0.0.1")
    .unref();
  await once(webhooks, "listening");
  const receiver = `http://127.0.0.1:${webhooks.address().port}`;
  const perdure = stack.use(await startPerdure({ embedded: true, config: configFor(receiver) }));
  await installMeter(perdure.sql);
  // Its supervisor starts it again.
  await stopService(perdure.home, "postgres");
  await eventually(() => perdure.sql`select`);
  const meter = stack.use(await openMeter(perdure.services.databaseUrl));
  const as = (userId) => perdure.api.with({ "x-perdure-user": userId });
  await as("heavy").post("/v1/webhooks", { url: receiver });
  const owned = stack.move();
  return { ...perdure, sql: meter.sql, meter, receiver, as, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

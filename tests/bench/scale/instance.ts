import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { stopService } from "../../../infra/embedded/supervise.ts";
import { startTelegram } from "../../channels/mocks/telegram.ts";
import { scratchFolder } from "../../support/environment.ts";
import { startPerdure } from "../../support/perdure.ts";
import { eventually } from "../../support/wait.ts";
import { installMeter, openMeter } from "./meter.ts";
import { reply } from "./objects.ts";

/** A git repository with the one skill `pack`. */
function makeCatalogue() {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "pack"));
  writeFileSync(join(cwd, "pack/SKILL.md"), "---\nname: pack\ndescription: Packs a parcel\n---\nWrap it twice.");
  for (const args of [["init"], ["add", "."], ["commit", "--message=Skills"]]) {
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@t", ...args], { cwd, stdio: "pipe" });
  }
  return cwd;
}

const configFor = (receiver, telegram) => (mock) => ({
  routing: { priority: [`chat/${mock.script(reply, "default").name}`], fallbacks: [], adaptive: { mode: "shadow" } },
  web: { privateHosts: [new URL(receiver).host] },
  retention: { sessions: "365d", modelRequests: "365d", auditLog: "365d", notifications: "365d" },
  learning: { pause: "1h" },
  skills: { catalogues: { team: { url: makeCatalogue() } } },
  channels: { telegram: { platform: "telegram", ...telegram.config } },
});

/** Perdure with a meter on its database. */
export async function startInstance() {
  await using stack = new AsyncDisposableStack();
  const webhooks = createServer((_, response) => response.end())
    .listen(0, "127.0.0.1")
    .unref();
  await once(webhooks, "listening");
  const receiver = `http://127.0.0.1:${webhooks.address().port}`;
  const telegram = stack.adopt(await startTelegram("webhook"), (mock) => mock.close());
  const perdure = stack.use(await startPerdure({ embedded: true, config: configFor(receiver, telegram) }));
  telegram.attach(`${perdure.api.url}/v1/channels/telegram/inbound`);
  await installMeter(perdure.sql);
  // Its supervisor starts it again.
  await stopService(perdure.home, "postgres");
  await eventually(() => perdure.sql`select`);
  const meter = stack.use(await openMeter(perdure.services.databaseUrl));
  const as = (userId) => perdure.api.with({ "x-perdure-user": userId });
  await as("heavy").post("/v1/webhooks", { url: receiver });
  const owned = stack.move();
  return {
    ...perdure,
    sql: meter.sql,
    meter,
    receiver,
    telegram,
    as,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

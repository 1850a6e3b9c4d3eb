// "Directly" is the same engine with the same settings, prompt and tools, started here and pointed at the mock.
import { readFileSync } from "node:fs";
import { drivers } from "../../../activities/runtimes/find-engine.ts";
import { locateEngine } from "../../../activities/runtimes/locate-engine.ts";
import { spawnEngine } from "../../../activities/runtimes/spawn-engine.ts";
import { median, report, timed } from "../../bench/measure.ts";
import { readEvents } from "../../support/client.ts";
import { scratchFolder } from "../../support/environment.ts";
import { eventually, gate } from "../../support/wait.ts";
import { enginesFolder } from "../offline.ts";
import { startWithEngines } from "./support.ts";

await using perdure = await startWithEngines();
const { api, mock, front } = perdure;
const noEngines = () => eventually(() => perdure.engines().length === 0);

async function directly(name, request) {
  const stop = new AbortController();
  const home = scratchFolder();
  const text = Promise.withResolvers();
  const spawn = (command, args, env) => {
    const child = spawnEngine([command, ...args], { home, env, signal: stop.signal });
    child.stdout.on("data", (bytes) => bytes.includes("Pong") && text.resolve());
    return child;
  };
  const unseen = [{ role: "user", parts: [{ type: "text", text: "Ping" }] }];
  const launch = {
    path: locateEngine(name, enginesFolder),
    home,
    gatewayUrl: front.url,
    provider: {},
    request,
    unseen,
    spawn,
  };
  const ended = drivers[name].run(launch);
  const ms = await timed(() => Promise.race([text.promise, ended]));
  await ended;
  stop.abort();
  return ms;
}

for (const [name, provider] of Object.entries({ claude: "keyed", codex: "responses" })) {
  const { name: model, requests } = mock.script(() => "Pong");
  const [ours, theirs] = [[], []];
  for (let run = 0; run < 14; run++) {
    const chat = { content: "Ping", runtime: name, model: `${provider}/${model}` };
    ours.push(
      await timed(async () =>
        readEvents(await api.send("POST", "/v1/chat", chat), ({ type }) => type === "text.delta"),
      ),
    );
    await noEngines();
    const { system = "", body } = requests[0];
    const tools = body.tools.map((tool) => ({ ...tool, inputSchema: tool.input_schema ?? tool.parameters }));
    theirs.push(await directly(name, { model, system, tools }));
  }
  const [through, direct] = [ours, theirs].map((times) => median(times.slice(3)));
  report(`Added to first text, ${name}`, through - direct, "ms", { atMost: 100, detail: { through, direct } });

  const held = gate();
  const sessions = await Promise.all(
    Array.from({ length: 12 }, () => perdure.session([[held.pass, "Pong"]], { provider, runtime: name })),
  );
  const sent = await Promise.all(sessions.map((session) => session.send("Ping")));
  await eventually(() => sessions.filter((session) => session.requests.length > 0).length >= 8);
  const engines = perdure.engines();
  const megabytes = (field) =>
    median(
      engines.map(
        ({ pid }) => new RegExp(`${field}: +(\\d+)`).exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1] / 1024,
      ),
    );
  report(`Memory for each active session, ${name}`, megabytes("Pss"), "MB", {
    detail: { "resident with shared pages": megabytes("Rss") },
  });
  report(`Processes for 12 sessions at once, ${name}`, engines.length, "", { atMost: 8 });
  held.open();
  for (const { turnId } of sent) await api.ended(turnId);
  await noEngines();
}
front.close();

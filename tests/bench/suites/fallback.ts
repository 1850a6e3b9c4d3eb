import { readEvents } from "../../support/client.ts";
import { freePort } from "../../support/environment.ts";
import { refuses } from "../../support/mock/server.ts";
import { startPerdure } from "../../support/perdure.ts";
import { median, report } from "../measure.ts";

const [warmUps, runs] = [15, 40];

export async function run() {
  const closed = { protocol: "openai-chat", baseUrl: `http://127.0.0.1:${await freePort()}` };
  // The breaker is kept shut, so that every turn finds out for itself that the first model is down.
  await using perdure = await startPerdure({
    embedded: true,
    config: {
      providers: { closed },
      routing: { priority: ["chat/healthy"] },
      limits: { modelRetryDelay: "500ms", breakerFailures: 1_000_000 },
    },
  });
  perdure.mock.script(() => "Hello", "healthy");
  perdure.mock.script(() => refuses(503), "busy");
  perdure.mock.script(() => refuses(429, "Slow down.", { "retry-after": "3600" }), "spent");

  async function firstTextMs(model) {
    const start = performance.now();
    let ms;
    await readEvents(await perdure.api.send("POST", "/v1/chat", { content: "Hi", model }), ({ type }) => {
      if (type === "text.delta") ms ??= performance.now() - start;
      return false;
    });
    if (!ms) throw new Error(`The turn on ${model} gave no text.`);
    return ms;
  }

  const models = {
    healthy: "chat/healthy",
    "answers 503": "chat/busy",
    "has a closed port": "closed/m",
    "is cooling down": "chat/spent",
  };
  const times = Object.values(models).map(() => []);
  for (let round = -warmUps; round < runs; round++) {
    for (const [index, model] of Object.values(models).entries()) {
      const ms = await firstTextMs(model);
      if (round >= 0) times[index].push(ms);
    }
  }
  const [healthy, ...down] = times.map(median);
  for (const [index, name] of Object.keys(models).slice(1).entries()) {
    const detail = { "healthy ms": healthy, "fallback ms": down[index] };
    report(`Later first text: first model ${name}`, down[index] - healthy, "ms", { atMost: 100, detail });
  }
}

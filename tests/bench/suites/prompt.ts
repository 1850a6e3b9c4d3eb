import { anthropicCache, openaiCache } from "../../prompt/cache-rules.ts";
import { longSession, longSessionConfig } from "../../prompt/long-session.ts";
import { isSummaryRequest, sentText, smallTalk } from "../../prompt/support.ts";
import { startPerdure } from "../../support/perdure.ts";
import { median, report, timed } from "../measure.ts";

async function cachedShare(perdure, provider, cache) {
  const session = await perdure.session(() => "That is good to know. ".repeat(10), { provider });
  for (let number = 0; number < 50; number++) await session.ask(smallTalk(number));
  const counts = session.requests.map(({ body }) => cache(body));
  const total = (field) => counts.reduce((sum, each) => sum + each[field], 0);
  return (100 * total("read")) / total("input");
}

export async function run() {
  await using perdure = await startPerdure({ embedded: true, config: longSessionConfig });
  const first = await perdure.session(["Hello."]);
  await first.ask("Hello");
  const { body } = first.requests[0];
  // The test instance has tools of its own, which a new install does not.
  const tools = body.tools.filter((tool) => tool.function.description !== "A test tool.");
  const bytes = Buffer.byteLength(sentText({ body: { ...body, tools } }));
  report("The default agent's first request", bytes / 1000, "KB", { atMost: 14 });
  report("Cached input over 50 turns, Anthropic", await cachedShare(perdure, "anthropic", anthropicCache()), "%", {
    atLeast: 95,
  });
  report("Cached input over 50 turns, OpenAI", await cachedShare(perdure, "chat", openaiCache()), "%", { atLeast: 95 });

  const { requests, open, say } = await longSession(perdure);
  const old = await open();
  for (let number = 1; number < 970; number++) await say(old, number);
  // Young sessions take turns with the old one, so that both meet the same warm process and the same noise.
  const times = { young: [], old: [] };
  for (let round = 0; round < 10; round++) {
    const young = await open();
    for (let number = 1; number < 8; number++) await say(young, number);
    for (let number = 0; number < 6; number++) {
      times.young.push(await timed(() => say(young, 8 + number)));
      times.old.push(await timed(() => say(old, 970 + round * 6 + number)));
    }
  }
  const detail = {
    "turn 10 ms": median(times.young),
    "turn 1,000 ms": median(times.old),
    summaries: requests.filter(isSummaryRequest).length,
  };
  report("Turn 1,000 against turn 10", median(times.old) / median(times.young), "×", { atMost: 1.2, detail });
}

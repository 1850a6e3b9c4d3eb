// Recall at 10 needs LoCoMo's conversations, which are not ours to ship: BENCH_LOCOMO=path npm run bench -- memory
import { readFileSync } from "node:fs";
import { userOf } from "../../memory/support.ts";
import { startPerdure } from "../../support/perdure.ts";
import { median, percentile, race, report, timed } from "../measure.ts";

function utterancesOf(conversation) {
  const sittings = Object.keys(conversation).filter((key) => /^session_\d+$/.test(key));
  return sittings.flatMap((key) => {
    const [time, day] = conversation[`${key}_date_time`].split(" on ");
    const start = Date.parse(`${day} ${time} UTC`);
    return conversation[key].map(({ speaker, text, blip_caption: photo, dia_id: id }, index) => ({
      text: `${speaker}: ${text}${photo ? ` [photo: ${photo}]` : ""}`,
      occurredAt: new Date(start + index * 1000).toISOString(),
      metadata: { id },
    }));
  });
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

async function recallAtTen(perdure, path) {
  const shares = {};
  for (const { sample_id: name, conversation, qa } of JSON.parse(readFileSync(path, "utf8"))) {
    const [user, items] = [userOf(perdure, name), utterancesOf(conversation)];
    await user.remember(...items);
    const known = new Set(items.map(({ metadata }) => metadata.id));
    shares[name] = [];
    for (const { question, evidence, category } of qa) {
      if (category === 5 || evidence.length === 0 || !evidence.every((id) => known.has(id))) continue;
      const hits = await user.get(`/v1/memories/search?limit=10&q=${encodeURIComponent(question)}`);
      shares[name].push(mean(evidence.map((id) => Number(hits.items.some(({ metadata }) => metadata.id === id)))));
    }
  }
  const all = Object.values(shares).flat();
  const each = Object.entries(shares).map(([name, values]) => [name, mean(values)]);
  report("Recall at 10, lexical", mean(all), "", {
    atLeast: 0.78,
    detail: { questions: all.length, ...Object.fromEntries(each) },
  });
}

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

/** One of 50,000 words by Zipf's law. None is a stop word, so the commonest is in most items. */
function word() {
  const digits = (Math.floor(50_000 ** random()) * 7919).toString(16);
  return Array.from(digits, (digit, at) => "bcdfgklmnprstvwz"[Number.parseInt(digit, 16)] + "aiou"[at % 4])
    .toReversed()
    .join("");
}
const sentence = (length) => Array.from({ length }, word).join(" ");

async function fill(user, count) {
  for (let from = 0; from < count; from += 5000) {
    const items = Array.from({ length: 5000 }, (_, index) => ({
      text: sentence(8 + Math.floor(random() * 25)),
      occurredAt: new Date(1.6e12 + Math.floor((from + index) / 25) * 3_600_000).toISOString(),
    }));
    await user.post("/v1/memories", { items });
  }
}

/** In a new session each time, until the model is asked. Nothing after that depends on recall. */
function firstText(perdure, user) {
  let asked;
  const model = `chat/${perdure.mock.script(() => ((asked = performance.now()), "Hi")).name}`;
  return async () => {
    const session = user.session((await user.post("/v1/sessions", { model })).id);
    const start = performance.now();
    await session.ask(sentence(12));
    return { ms: asked - start };
  };
}

export async function run() {
  await using perdure = await startPerdure({ embedded: true });
  if (process.env.BENCH_LOCOMO) await recallAtTen(perdure, process.env.BENCH_LOCOMO);
  else console.log("Set BENCH_LOCOMO to the path of LoCoMo's JSON to measure recall at 10.");

  const [none, some, many] = ["none", "some", "many"].map((name) => userOf(perdure, name));
  await fill(some, 10_000);
  const [withItems, without] = await race([firstText(perdure, some), firstText(perdure, none)], {
    warmUps: 20,
    runs: 61,
  });
  report("Added to first text by recall, 10,000 items", withItems - without, "ms", {
    atMost: 15,
    detail: { "with ms": withItems, "without ms": without },
  });

  report("Storing 100,000 items", (await timed(() => fill(many, 100_000))) / 1000, "s");
  const search = () => timed(() => many.search(sentence(6)));
  report("A process's first search of them", await search(), "ms");
  const times = [];
  while (times.length < 101) times.push(await search());
  report("Search in 100,000 items", median(times), "ms", { atMost: 50, detail: { "p95 ms": percentile(times, 0.95) } });
}

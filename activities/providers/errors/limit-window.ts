// Which limit an error says was hit. Reads lower-case words, as the rules do.
import { amount, durationMs } from "./stated-wait.ts";

/** A window or a stated wait above this is a quota, whatever the provider calls it. */
export const longestRateWindowMs = 15 * 60_000;

const long = [
  /(per|\/|\b(?:each|every|this|the|by|(?:requests|calls|tokens|messages) an?) ) ?(hour|hr|day|week|month)\b/,
  /\b(hourly|daily|weekly|monthly|tomorrow|midnight|tpd|rpd|tph|rph)\b|\btoday's|\b(for|limit|quota|requests|tokens) today/,
  /(?<!(in|after|wait) )\b(\d+|five|seven) ?(h|hours?|days?)\b|billing (cycle|period)|每日|今日|每周|每月|小时/,
];
const short = /(per|\/|every) ?(sec|min)|\b(tpm|rpm|rps|qps|qpm)\b|concurren|simultaneous|parallel req|每分钟|并发/;
const measured = new RegExp(String.raw`(?:\bper|/|\bevery|\bwithin|\b(?:last|past)) ?(${amount})`);
const wasHit = /exceed|reached|\bhit\b|too many|exhausted|used (up|all)|rate limited|超|达到/;

type Window = "short" | "long";

/** The first one that the sentence names. */
function windowIn(sentence: string): Window | undefined {
  const span = measured.exec(sentence);
  const named: [number, Window][] = [
    [span?.index ?? -1, span && durationMs(span[1]!) > longestRateWindowMs ? "long" : "short"],
    [sentence.search(short), "short"],
    ...long.map((pattern): [number, Window] => [sentence.search(pattern), "long"]),
  ];
  return named.filter(([at]) => at >= 0).toSorted(([a], [b]) => a - b)[0]?.[1];
}

/** A message may describe the whole plan, so the codes and the sentences that report a hit come first. */
export function limitWindow(codes: string[], sentences: string[]): Window | undefined {
  const hit = [...codes, ...sentences.filter((sentence) => wasHit.test(sentence))].map(windowIn);
  return hit.includes("long") ? "long" : (hit.find(Boolean) ?? sentences.map(windowIn).find(Boolean));
}

import type { Evidence } from "./evidence.ts";

const units: [RegExp, number][] = [
  [/^(ms|milli)/, 1],
  [/^mo/, 30 * 86_400_000],
  [/^w/, 7 * 86_400_000],
  [/^s/, 1000],
  [/^m/, 60_000],
  [/^h/, 3_600_000],
  [/^d/, 86_400_000],
];
export const amount = String.raw`(\d+(?:\.\d+)?) ?(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|months?)(?![a-z])`;
const relative = new RegExp(
  String.raw`\b(?:(?:again|retry|resets?|renews?|refresh(?:es)?|available|access|back)\b[a-z ]{0,24}? (?:in|after)|retry.after|wait(?: for)?):? (?:about |around |approximately |at least |~)?((?:${amount}(?:,? (?:and )?)?)+)`,
);
// A time without a zone is left alone: vendors mean their own.
const absolute =
  /\b(?:resets?|again|access|until|retry)\b\D{0,30}(\d{4}-\d\d-\d\d)(?:t| at | )(\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:(?:utc|gmt)? ?([+-])(\d\d?):?(\d\d)?|z|utc|gmt)\b/;

/** Such as "9m38.016s" or "2 hours 5 minutes". A bare number is seconds. */
export function durationMs(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  const terms = [...text.matchAll(new RegExp(amount, "g"))];
  const termMs = ([, count, unit]: RegExpExecArray) => Number(count) * units.find(([name]) => name.test(unit!))![1];
  return terms.length > 0 ? terms.reduce((sum, term) => sum + termMs(term), 0) : NaN;
}

/** Epoch seconds or milliseconds, or a date with its zone. */
function instant(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * (Number(text) < 1e11 ? 1000 : 1);
  return /(GMT|UTC|Z|:\d\d ?[+-]\d\d:?\d\d)$/.test(text) ? Date.parse(text) : NaN;
}

function inField(name: string, value: string, now: number): number {
  if (name === "retryafterms") return Number(value);
  if (/(at|reset)$/.test(name)) return instant(value) - now;
  return /^\d+(\.\d+)?s?$/.test(value) ? durationMs(value) : instant(value) - now;
}

const numbers = "one two three four five six seven eight nine ten eleven twelve".split(" ");
const spelled = new RegExp(
  String.raw`\b(half an|an?|${numbers.join("|")})(?= (second|minute|hour|day|week|month))`,
  "g",
);
const withDigits = (message: string) =>
  message.replace(spelled, (word) => String(word === "half an" ? 0.5 : numbers.indexOf(word) + 1 || 1));

function inMessage(message: string, now: number): number {
  const span = relative.exec(withDigits(message))?.[1];
  if (span) return durationMs(span);
  const [, day, time, sign = "+", hours = "0", minutes = "00"] = absolute.exec(message) ?? [];
  return day ? Date.parse(`${day}T${time}${sign}${hours.padStart(2, "0")}:${minutes}`) - now : NaN;
}

/** How long the provider asks to be left alone: by its headers, else a field of the body, else the message. */
export function statedWait(headers: Headers | undefined, { waits, messages }: Evidence, now: number) {
  // Every response to a Claude subscription names its window's end, spent or not.
  const isSpent = headers?.get("anthropic-ratelimit-unified-status") === "rejected";
  const names = [...(isSpent ? ["anthropic-ratelimit-unified-reset"] : []), "retry-after-ms", "retry-after"];
  const fromHeaders = names.flatMap((name) => {
    const value = headers?.get(name);
    return value ? [[name.replaceAll("-", ""), value] as const] : [];
  });
  // A span is preferred to a moment, since it does not depend on two clocks agreeing.
  const fields = [...waits].toSorted(([a], [b]) => Number(a.endsWith("at")) - Number(b.endsWith("at")));
  const wait = [
    ...[...fromHeaders, ...fields].map(([name, value]) => inField(name, value, now)),
    ...messages.map((message) => inMessage(message.toLowerCase(), now)),
  ].find((ms) => ms >= 0 && ms < Number.MAX_SAFE_INTEGER);
  return wait === undefined ? undefined : Math.round(wait);
}

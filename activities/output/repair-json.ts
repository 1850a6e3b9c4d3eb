import { cleanJson } from "../../schema/clean.ts";
import { stringEnd, walkJson } from "./walk-json.ts";

/** Each place to try costs one parse, so this keeps a repair linear. */
const maxPlaces = 100;

export interface Repairs {
  /** False when the output was cut off: what is missing then is more than one character. */
  mayClose: boolean;
  /** Rules out results of an insertion. */
  fits?: (value: unknown) => boolean;
}

/** The start and end of each string. The end of an unclosed one is -1. */
function* strings(text: string): Generator<[number, number]> {
  for (let start = text.indexOf('"'); start !== -1;) {
    const end = stringEnd(text, start);
    yield [start, end];
    start = end === -1 ? -1 : text.indexOf('"', end);
  }
}

function escapeControls(text: string): string {
  let escaped = "";
  let done = 0;
  for (const [start, end] of strings(text)) {
    if (end === -1) break;
    // oxlint-disable-next-line no-control-regex
    const string = text.slice(start, end).replace(/[\0-\x1f]/g, (char) => JSON.stringify(char).slice(1, -1));
    escaped += text.slice(done, start) + string;
    done = end;
  }
  return escaped + text.slice(done);
}

/** Parses JSON whose strings may hold raw control characters. Gives nothing when it is not valid. */
export function parseLeniently(text: string): unknown {
  try {
    return cleanJson(JSON.parse(escapeControls(text)));
  } catch {
    return undefined;
  }
}

const outsideStrings = /[\s\d:,.+\-[\]{}Eaeflnrstu]/;

/** A missing quote leaves a stretch between two quotes that is part string and part structure. */
function* placesForQuote(text: string): Generator<[number, string]> {
  const quotes = [...strings(text)].flatMap(([start, end]) => (end === -1 ? [start] : [start, end - 1]));
  for (const [index, to] of [...quotes, text.length].entries()) {
    const from = (quotes[index - 1] ?? -1) + 1;
    const opens = index % 2 === 0;
    let afterPunctuation = false;
    for (
      let at = opens ? from : to - 1;
      at >= from && at < to && outsideStrings.test(text[at]!);
      at += opens ? 1 : -1
    ) {
      if (text[at]!.trim()) afterPunctuation = (opens ? "{[,:" : "}],:").includes(text[at]!);
      if (afterPunctuation) yield [opens ? at + 1 : at, '"'];
    }
  }
}

function placesForBracket(text: string): [number, string][] {
  const places: [number, string][] = [];
  walkJson(text, 0, (at, innermost) => places.push([at, innermost === "{" ? "}" : "]"]));
  return [...places, [text.length, text.startsWith("{") ? "}" : "]"]];
}

function withOneInsertion(text: string, fits: Repairs["fits"]): unknown {
  const [start, end] = [...strings(text)].at(-1) ?? [];
  const unclosed = end === -1;
  if (/\d/.test(text.at(-1)!) || (unclosed && text.includes("{", start))) return undefined;
  const places = unclosed ? [...placesForQuote(text).take(maxPlaces + 1)] : placesForBracket(text);
  if (places.length > maxPlaces) return undefined;
  const results = new Map<string, unknown>();
  for (const [at, char] of places) {
    const candidate = text.slice(0, at) + char + text.slice(at);
    const walked = walkJson(candidate, 0);
    const value = walked.whole && walked.end === candidate.length ? parseLeniently(candidate) : undefined;
    if (value !== undefined && (fits?.(value) ?? true)) results.set(JSON.stringify(value), value);
  }
  return results.size === 1 ? [...results.values()][0] : undefined;
}

/** The object or array that trimmed text holds, with only those repairs that involve no guess. */
export function repairJson(text: string, { mayClose, fits }: Repairs): unknown {
  if (!/^[[{]/.test(text)) return undefined;
  const { end, whole } = walkJson(text, 0);
  const value = whole ? parseLeniently(text.slice(0, end)) : undefined;
  if (value !== undefined) return /^\s*[{[,"]/.test(text.slice(end)) ? undefined : value;
  return mayClose ? withOneInsertion(text, fits) : undefined;
}

// Tool calls that a model wrote into its text.
import { isObject } from "../../schema/is-object.ts";
import { endOf, type Finder, matchAt } from "./match-at.ts";
import { type Arguments, asArguments, cutOff, readUnwrapped, unreadable } from "./read-arguments.ts";
import { repairJson } from "./repair-json.ts";
import { walkJson } from "./walk-json.ts";

export interface TextCall extends Arguments {
  name: string;
  /** Its values came as text, whatever their types. */
  untyped?: boolean;
}

export interface CallBlock {
  end: number;
  calls: TextCall[];
}

/** A whole response. */
export interface Source {
  text: string;
  find: Finder;
  /** False after a length stop. */
  mayClose: boolean;
}

const opener = /<(tool_calls?|function_call)>\s*|<function name="([^"<>\n]+)">\s*/y;
const wrapper = /<\/?(tool_calls?|function_call)>/g;
const qwenFunction = /<function=([^<>\n]+)>\s*/y;
const parameter = /<parameter(?:=([^<>\n]+)| name="([^"<>\n]+)")>/y;
const functionCloser = /<\/function>\s*/y;
const spaces = /\s*/y;

/** The body runs to the first closer from `from`, or to the end of the text. */
function closeBlock({ text, find }: Source, closer: string, from: number) {
  const at = find(closer, from);
  return at === -1 ? { bodyEnd: text.length, end: text.length } : { bodyEnd: at, end: at + closer.length };
}

/** Like closeBlock, but a closer inside a string is data for as long as the JSON makes sense. */
function closeJsonBlock(source: Source, closer: string, from: number) {
  const { end, whole } = walkJson(source.text, from);
  const next = endOf(matchAt(spaces, source.text, end)!);
  if (whole && matchAt(opener, source.text, next)) return { bodyEnd: end, end };
  return closeBlock(source, closer, whole || source.text.startsWith(closer, end) ? end : from);
}

const isEnvelope = (value: unknown): value is { name: string; arguments?: unknown; parameters?: unknown } =>
  isObject(value) && typeof value.name === "string" && value.name !== "";

function readEnvelopes(body: string, mayClose: boolean): TextCall[] {
  const fits = (value: unknown) => [value].flat().every((each) => isEnvelope(each) && Object.keys(each).length <= 2);
  const value = repairJson(body.trim(), { mayClose, fits });
  if (value === undefined) {
    const names = body.startsWith("[") ? /[[,]\s*\{\s*"name"\s*:\s*"([^"\\]+)"/g : /"name"\s*:\s*"([^"\\]+)"[^]*/g;
    return [...body.matchAll(names)].map(([, name]) => ({ name: name!, ...unreadable }));
  }
  return [value]
    .flat()
    .filter(isEnvelope)
    .map(({ name, parameters = {}, arguments: given = parameters }) => ({
      name,
      ...(typeof given === "string" ? readUnwrapped(given, { mayClose }) : asArguments(given)),
    }));
}

/** Reads `parameter` elements up to the function's closer, the wrapper's, or the end of the text. */
function readParameters({ text, find }: Source, name: string, from: number): { call: TextCall; at: number } {
  const entries: [string, string][] = [];
  let at = from;
  for (let match; (match = matchAt(parameter, text, at));) {
    const close = find("</parameter>", endOf(match));
    if (close === -1) break;
    entries.push([match[1] ?? match[2]!, text.slice(endOf(match), close).replace(/^\r?\n|\r?\n$/g, "")]);
    at = endOf(matchAt(spaces, text, close + "</parameter>".length)!);
  }
  const whole = at === text.length || text.startsWith("</function>", at) || text.startsWith("</tool_call>", at);
  const broken = { name, input: {}, fault: "The parameters are not well formed." };
  return { at, call: whole ? { name, input: Object.fromEntries(entries), untyped: true } : broken };
}

function readQwen(source: Source, from: number): CallBlock {
  const calls: TextCall[] = [];
  let at = from;
  for (let match; (match = matchAt(qwenFunction, source.text, at));) {
    const read = readParameters(source, match[1]!, endOf(match));
    calls.push(read.call);
    at = read.at + (matchAt(functionCloser, source.text, read.at)?.[0].length ?? 0);
  }
  return { calls, end: calls.length > 0 ? closeBlock(source, "</tool_call>", at).end : from };
}

function readGemma(source: Source, name: string, from: number): CallBlock {
  if (source.text[from] !== "{") {
    const { call, at } = readParameters(source, name, from);
    return { calls: [call], end: closeBlock(source, "</function>", at).end };
  }
  const { bodyEnd, end } = closeJsonBlock(source, "</function>", from);
  return { calls: [{ name, ...readUnwrapped(source.text.slice(from, bodyEnd), source) }], end };
}

function readWrapped(source: Source, tag: string, from: number): CallBlock | undefined {
  const { text, mayClose } = source;
  if (tag === "tool_call" && text[from] === "<") return readQwen(source, from);
  if (text[from] !== "{" && text[from] !== "[") return undefined;
  // Broken JSON must show a name before the next tag, or each of many openers would read on to one far closer.
  const nextTag = matchAt(wrapper, text, from)?.index ?? text.length;
  const walked = walkJson(text, from);
  const head = text.slice(from, walked.whole ? walked.end : nextTag);
  if (readEnvelopes(head, false).length === 0) return undefined;
  const { bodyEnd, end } = closeJsonBlock(source, `</${tag}>`, from);
  return { calls: readEnvelopes(text.slice(from, bodyEnd), mayClose), end };
}

/** The block that opens at `at`, unless no tool's name can be read in it. */
export function readCallBlock(source: Source, at: number): CallBlock | undefined {
  const match = matchAt(opener, source.text, at);
  if (!match) return undefined;
  const [, tag, name] = match;
  const block = tag ? readWrapped(source, tag, endOf(match)) : readGemma(source, name!, endOf(match));
  if (!block?.calls.length) return undefined;
  if (source.mayClose || source.text.endsWith(`</${tag ?? "function"}>`, block.end)) return block;
  return { ...block, calls: block.calls.map((call) => ({ name: call.name, ...cutOff })) };
}

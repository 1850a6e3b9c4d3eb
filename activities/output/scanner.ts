import { opensFence, restOfLineIsBlank, spanEnd } from "./markdown-code.ts";
import { endOf, finderIn, matchAt } from "./match-at.ts";
import { readCallBlock, type Source, type TextCall } from "./text-calls.ts";

/** What a response is made of, in order. */
export interface Pieces {
  text(text: string): void;
  reasoningBlock(): void;
  callBlock(markup: string, calls: TextCall[]): void;
  orphanCloser(tag: string, aloneOnLine: boolean): void;
}

const reasoningNames = ["think", "thinking", "thought", "reasoning"];
const tags = [
  ...reasoningNames.flatMap((name) => [`<${name}>`, `</${name}>`]),
  "<tool_call>",
  "<tool_calls>",
  "<function_call>",
  '<function name="',
];
const longestTag = Math.max(...tags.map(({ length }) => length));
const markers = new RegExp(`\`+|~+|${tags.join("|")}|<[a-z_/ =]{0,${longestTag}}$`, "g");
/** No run of backticks or tildes closes it. */
export const endlessFence = "endless";
const callBody = /\s*([^]?)/y;

/**
 * Splits streamed text into pieces, left to right. Text is held only from a construct whose meaning depends on what
 * follows it, and the pieces are the same however the stream is cut.
 */
export class Scanner {
  /** The run of backticks or tildes that opened the fence that the scan is in. */
  fence = "";
  #held = "";
  #lineStart = true;
  /** Held text is scanned again when it is this long, or when `#awaited` comes. That keeps the work linear. */
  #rescanAt = 0;
  #awaited: { closer: string; tail: string } | undefined;
  readonly #pieces: Pieces;

  constructor(pieces: Pieces) {
    this.#pieces = pieces;
  }

  push(delta: string): void {
    if (this.#held === "" && !/[<`~]/.test(delta)) return this.#text(delta);
    this.#held += delta;
    if (this.#awaited) {
      const recent = this.#awaited.tail + delta;
      this.#awaited.tail = recent.slice(-longestTag);
      if (!recent.includes(this.#awaited.closer)) return;
    } else if (this.#held.length < this.#rescanAt) return;
    this.#scan(false, false);
  }

  end(mayClose: boolean): void {
    this.#scan(true, mayClose);
  }

  /** The stream broke. Held text goes out up to where a tag may begin, and the rest is dropped. */
  breakOff(): void {
    this.#text(this.#held.split("<", 1)[0]!);
    this.#held = "";
  }

  #scan(final: boolean, mayClose: boolean): void {
    const text = this.#held;
    const source = { text, find: finderIn(text), mayClose };
    this.#awaited = undefined;
    this.#rescanAt = 0;
    let at = 0;
    for (let match; (match = matchAt(markers, text, at));) {
      this.#text(text.slice(at, match.index));
      const next = match[0].startsWith("<") ? this.#tag(match, source, final) : this.#code(match, text, final);
      if (next === undefined) {
        this.#held = text.slice(match.index);
        if (this.#held.length > 128) this.#rescanAt ||= this.#held.length * 1.125;
        return;
      }
      at = next;
    }
    this.#text(text.slice(at));
    this.#held = "";
  }

  /** Like `#tag`, gives the position to go on from, or nothing while that depends on text to come. */
  #code(match: RegExpExecArray, text: string, final: boolean): number | undefined {
    const [run] = match;
    let end: number | undefined = endOf(match);
    if (end === text.length && !final && (this.#lineStart || run.startsWith("`"))) return undefined;
    const togglesFence =
      this.#lineStart &&
      (this.fence
        ? run.startsWith(this.fence) && restOfLineIsBlank(text, end, final)
        : opensFence(run, text, end, final));
    if (togglesFence === undefined) return undefined;
    if (togglesFence) this.fence = this.fence ? "" : run;
    else if (!this.fence && run.startsWith("`")) end = spanEnd(run, text, end, final);
    if (end !== undefined) this.#text(text.slice(match.index, end));
    return end;
  }

  #tag(match: RegExpExecArray, source: Source, final: boolean): number | undefined {
    const { 0: tag, index } = match;
    const { text } = source;
    const end = endOf(match);
    const prose = () => (this.#text(tag), end);
    const block = (blockEnd: number) => ((this.#lineStart = false), blockEnd);
    if (this.fence) return prose();
    if (!tags.includes(tag)) return !final && tags.some((each) => each.startsWith(tag)) ? undefined : prose();

    if (tag.startsWith("</")) {
      const alone = this.#lineStart && restOfLineIsBlank(text, end, final);
      if (alone === undefined) return undefined;
      this.#pieces.orphanCloser(tag, alone);
      return block(end);
    }
    if (reasoningNames.includes(tag.slice(1, -1))) {
      const closer = `</${tag.slice(1)}`;
      const at = source.find(closer, end);
      if (at === -1 && !final) return void (this.#awaited = { closer, tail: text.slice(-longestTag) });
      if (at === -1 && !this.#lineStart) return prose();
      this.#pieces.reasoningBlock();
      return block(at === -1 ? text.length : at + closer.length);
    }
    const first = matchAt(callBody, text, end)![1]!;
    if (tag.endsWith(">") ? !"{[<".includes(first) : !this.#lineStart) return prose();
    // A structured call may still come, which would make this block mere text.
    if (!final) return void (this.#rescanAt = first === "" ? 0 : Infinity);
    const read = readCallBlock(source, index);
    if (!read) return prose();
    this.#pieces.callBlock(text.slice(index, read.end), read.calls);
    return block(read.end);
  }

  #text(text: string): void {
    if (text === "") return;
    let last = text.length - 1;
    while (last >= 0 && (text[last] === " " || text[last] === "\t")) last--;
    if (last >= 0) this.#lineStart = text[last] === "\n";
    this.#pieces.text(text);
  }
}

/** The fence that is open at the end of the text, if any. */
export function openFence(text: string): string {
  const scanner = new Scanner({ text() {}, reasoningBlock() {}, callBlock() {}, orphanCloser() {} });
  scanner.push(text);
  scanner.end(false);
  return scanner.fence;
}

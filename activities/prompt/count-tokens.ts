// An estimate that errs on the high side, since no one tokenizer serves every model.
import { isText } from "../../schema/file.ts";
import type { HistoryMessage, Part } from "../../schema/message.ts";
import type { PromptFile } from "../providers/provider.ts";

const bytesPerToken = 3.5;
const framingTokens = 8;
const imageTokens = 1600;

/** A Chinese character comes to one token. */
export function tokensOf(text: string): number {
  const bytes = Buffer.byteLength(text);
  return Math.ceil((bytes + (bytes - text.length) / 4) / bytesPerToken);
}

export const sum = <T>(items: readonly T[], size: (item: T) => number): number =>
  items.reduce((total, item) => total + size(item), 0);

/** The longest beginning that is within the tokens. */
export function startOf(text: string, tokens: number): string {
  let start = text.slice(0, Math.max(tokens, 0) * bytesPerToken);
  for (let size; start && (size = tokensOf(start)) > tokens;) start = start.slice(0, (start.length * tokens) / size);
  return start.replace(/[\ud800-\udbff]$/, "");
}

export const clip = (text: string, tokens: number): string =>
  tokensOf(text) <= tokens ? text : `${startOf(text, tokens - 8)}\n[The rest is left out.]`;

/** The most of one file's text that a model is shown. */
export const fileAllowance = (budget = Infinity): number => Math.floor(Math.min(budget / 2, 115_000));

function fileTokens({ mediaType, size, name = "", textTokens }: PromptFile, budget?: number): number {
  const label = 60 + tokensOf(name);
  const text = isText(mediaType) ? Math.ceil(size / 3) : textTokens;
  if (text !== undefined) return label + Math.min(text, fileAllowance(budget));
  // A page is taken to be 80 KB and 2,000 tokens.
  if (mediaType === "application/pdf")
    return label + Math.min(Math.max(Math.ceil(size / 40), 2000), fileAllowance(budget));
  return label + imageTokens;
}

/** A stored part never changes, so each is read once however many steps it is sent at. */
const counted = new WeakMap<Part, number>();

function partTokens(part: Part, budget?: number): number {
  if (part.type === "file") return fileTokens(part, budget);
  let tokens = counted.get(part);
  if (tokens === undefined) {
    if (part.type === "tool_call") tokens = 24 + tokensOf(part.name + JSON.stringify(part.input));
    else tokens = part.type === "tool_result" ? 12 + tokensOf(part.output) : 1 + tokensOf(part.text);
    counted.set(part, tokens);
  }
  return part.type === "tool_result" && part.files ? tokens + sum(part.files, (f) => fileTokens(f, budget)) : tokens;
}

export const partsTokens = (parts: readonly Part[], budget?: number): number =>
  sum(parts, (part) => partTokens(part, budget));

/** Without its notes. */
export const messageTokens = ({ parts }: Pick<HistoryMessage, "parts">, budget?: number): number =>
  framingTokens + partsTokens(parts, budget);

// A client's own copy of a conversation, in one form for all protocols.
import { hash } from "node:crypto";
import { cleanJson } from "../../../schema/clean.ts";
import { isObject } from "../../../schema/is-object.ts";

/** `field` is where the request has the file. */
export type SentPart = { text: string } | { url: string; name?: string; field: string };

export interface SentCall {
  callId: string;
  name: string;
  input: Record<string, unknown>;
}

export type Entry =
  | { role: "user"; parts: SentPart[] }
  | { role: "assistant"; text: string; calls: SentCall[] }
  | { role: "tool"; callId: string; output: string; isError?: boolean };

/** A user's message and what followed it. Only the first exchange can lack the message. */
export interface Exchange {
  input: SentPart[] | undefined;
  answer: Exclude<Entry, { role: "user" }>[];
}

export function toExchanges(entries: readonly Entry[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const entry of entries) {
    if (entry.role === "user") exchanges.push({ input: entry.parts, answer: [] });
    else (exchanges.at(-1) ?? (exchanges[0] = { input: undefined, answer: [] })).answer.push(entry);
  }
  return exchanges;
}

export const answerText = (exchange?: Exchange): string =>
  exchange?.answer.map((entry) => (entry.role === "assistant" ? entry.text : "")).join("") ?? "";

export const digest = (value: unknown): string => hash("sha256", JSON.stringify(value), "base64url");

/** Clients trim an answer, and join its pieces in their own ways. */
export const digestAnswer = (text: string): string => digest(text.replace(/\s+/g, ""));

/** For each exchange, a name for the history up to and including its user message. */
export function historyKeys(root: unknown, exchanges: readonly Exchange[]): string[] {
  let key = digest(root);
  return exchanges.map(({ input = [] }, place) => {
    const parts = input.map((part) => ("text" in part ? part.text : [part.url]));
    return (key = digest([key, digestAnswer(answerText(exchanges[place - 1])), parts]));
  });
}

/** The arguments of a call in a resent history. What is no JSON object is kept as text. */
export function readArguments(json: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(json.trim() || "{}");
    if (isObject(value)) return cleanJson(value) as Record<string, unknown>;
  } catch {}
  return { arguments: json };
}

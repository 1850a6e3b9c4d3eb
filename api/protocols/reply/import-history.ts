import { randomUUID } from "node:crypto";
import { json, type Query, type Sql } from "../../../infra/postgres/connect.ts";
import { storeUploads } from "../../../infra/stores/blobs.ts";
import type { FileUpload } from "../../../schema/file.ts";
import type { Message, Part, PartOf } from "../../../schema/message.ts";
import { Refusal } from "../../../schema/refusal.ts";
import type { Exchange, SentPart } from "./transcript.ts";

export interface Imported {
  role: Message["role"];
  parts: (Part | FileUpload)[];
}

const unanswered = { status: "unknown", output: "The conversation holds no result for this call." } as const;

/** An answer's messages, with each call's result right after it, as providers insist. */
export function answerMessages(answer: Exchange["answer"], field: string): Imported[] {
  const messages: Imported[] = [];
  const results = new Map<string, PartOf<"tool_result">>();
  for (const entry of answer) {
    if (entry.role === "tool") {
      const result = results.get(entry.callId);
      if (!result) throw new Refusal(400, "invalid_request", `${field}: No call "${entry.callId}" waits for a result.`);
      Object.assign(result, { status: entry.isError ? "error" : "ok", output: entry.output });
      continue;
    }
    const said: Imported = { role: "assistant", parts: entry.text ? [{ type: "text", text: entry.text }] : [] };
    if (entry.text || entry.calls.length > 0) messages.push(said);
    for (const { callId: sentId, name, input } of entry.calls) {
      // The client's ids may repeat, or be ones that a provider refuses.
      const callId = `call_${randomUUID().replaceAll("-", "")}`;
      said.parts.push({ type: "tool_call", callId, name, input });
      results.set(sentId, { type: "tool_result", callId, name, ...unanswered });
      messages.push({ role: "tool", parts: [results.get(sentId)!] });
    }
  }
  return messages;
}

/** The messages of exchanges that no session has. */
export async function toMessages(
  exchanges: Exchange[],
  field: string,
  readParts: (parts: SentPart[]) => Promise<Imported["parts"]>,
): Promise<Imported[]> {
  const messages: Imported[] = [];
  for (const { input, answer } of exchanges) {
    if (input?.length) messages.push({ role: "user", parts: await readParts(input) });
    for (const message of answerMessages(answer, field)) messages.push(message);
  }
  return messages;
}

/** Puts them at the head of a session that has no active turn. */
export function importMessages(sql: Sql, sessionId: string, userId: string, messages: Imported[]): Query[] {
  if (messages.length === 0) return [];
  const stored = messages.map(({ role, parts }) => ({ role, ...storeUploads(sql, sessionId, parts) }));
  const rows = stored.map(({ role, parts }) => ({ role, parts }));
  return [
    sql`select import_messages(${sessionId}, ${userId}, ${json(sql, rows)})`,
    ...stored.flatMap(({ inserts }) => inserts),
  ];
}

// Claude's session file: a line of JSON for each entry, and each entry names the one before it.
import { randomUUID } from "node:crypto";
import { toBlocks } from "../../providers/anthropic-request.ts";
import type { PromptMessage } from "../../providers/provider.ts";

interface Entry {
  uuid?: string;
  sessionId: string;
}

const entriesOf = (thread: string): Entry[] =>
  thread.split("\n").flatMap((line) => (line ? [JSON.parse(line) as Entry] : []));

const asText = (entries: Entry[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

/** Leaves out the engine's bookkeeping, which holds a copy of each request. */
export const conversationIn = (file: string): string => asText(entriesOf(file).filter(({ uuid }) => uuid));

/** The session with these messages at its end. */
export function extend(thread: string, messages: readonly PromptMessage[], model: string) {
  const entries = entriesOf(thread);
  const sessionId = entries[0]?.sessionId ?? randomUUID();
  const timestamp = new Date().toISOString();
  for (const { role, parts } of messages) {
    const uuid = randomUUID();
    const type = role === "assistant" ? role : "user";
    const written = role === "assistant" && { id: `msg_${uuid}`, type: "message", model };
    const message = { role: type, content: parts.flatMap(toBlocks), ...written };
    const entry = {
      type,
      uuid,
      parentUuid: entries.at(-1)?.uuid ?? null,
      sessionId,
      isSidechain: false,
      timestamp,
      message,
    };
    entries.push(entry);
  }
  return { sessionId, lastId: entries.at(-1)?.uuid, file: asText(entries) };
}

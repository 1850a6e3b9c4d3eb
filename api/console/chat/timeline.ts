// How a transcript and the events after it make up what a chat shows.
import type { AnswerOf, Message, StreamEvent } from "../../client/index.ts";

export type Transcript = AnswerOf<"get", "/v1/sessions/{id}/transcript">;
export type TurnState = Transcript["turns"][number];

export const isOpen = ({ status }: TurnState): boolean => ["queued", "running", "waiting"].includes(status);

const ended = ({ turns }: Transcript, except: Transcript) =>
  turns.filter((turn) => !isOpen(turn) && !except.turns.some(({ id }) => id === turn.id));

/** Adds what was read `since` the last known message. After a rewind or a long absence, it stands alone. */
export function withNewer(known: Transcript | undefined, read: Transcript): Transcript {
  if (!known?.items.length || read.nextCursor !== known.items.at(-1)!.id) return read;
  const items = read.items.length > 0 ? [...known.items, ...read.items] : known.items;
  return { ...read, items, nextCursor: known.nextCursor, turns: [...ended(known, read), ...read.turns] };
}

export function withOlder(known: Transcript, read: Transcript): Transcript {
  if (read.items.at(-1)?.id !== known.nextCursor) return known;
  const turns = [...ended(read, known), ...known.turns];
  return { ...known, items: [...read.items, ...known.items], nextCursor: read.nextCursor, turns };
}

/**
 * The text and reasoning that no message holds yet. It stops at the end of its step, and is replaced by the message
 * when the next transcript arrives, so nothing is shown twice or goes missing in between.
 */
export function draftOf(events: StreamEvent[], draftAfter: number) {
  const draft = { text: "", reasoning: "" };
  for (const event of events) {
    if (event.id <= draftAfter) continue;
    if (event.type === "step.finished" || event.type === "turn.ended") break;
    if (event.type === "text.delta") draft.text += event.text;
    if (event.type === "reasoning.delta") draft.reasoning += event.text;
  }
  return draft;
}

export interface Exchange {
  turnId: string | null;
  messages: Message[];
}

/** Runs of messages that belong to one turn. */
export function exchangesOf(messages: Message[]): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const message of messages) {
    const last = exchanges.at(-1);
    if (last && message.turnId && last.turnId === message.turnId) last.messages.push(message);
    else exchanges.push({ turnId: message.turnId, messages: [message] });
  }
  return exchanges;
}

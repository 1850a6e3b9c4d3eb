import type { SessionEvent } from "../schema/event.ts";
import { failedRequests } from "./failed-requests.ts";
import type { Prompts } from "./prompts.ts";

export interface Screen {
  /** A piece of the model's answer. */
  answer(words: string): void;
  endLine(): void;
  note(words: string): void;
}

export const describeCall = ({ name, input }: { name: string; input: object }) =>
  `→ ${name} ${JSON.stringify(input).slice(0, 200)}`;

export const connectionNotes = (screen: Screen) => (connected: boolean) => {
  if (!connected) screen.note("The connection broke. Reconnecting …");
};

function noteFor(event: SessionEvent): string | false {
  switch (event.type) {
    case "tool.started":
      return describeCall(event);
    case "tool.output":
      return event.text.trimEnd();
    case "tool.finished":
      return event.status !== "ok" && `  ${event.status}: ${event.output.slice(0, 200)}`;
    case "batch.started":
      return `To follow it: perdure batches show ${event.batchId} --wait 240`;
    case "task.updated":
      return `  ${event.key}: ${event.status}`;
    case "turn.waiting":
      if (["approval", "answer"].includes(event.waitingFor)) return false;
      return `Waiting (${event.waitingFor}) until ${event.until}. ${event.message ?? ""}`.trim();
    case "turn.ended":
      return (
        event.status !== "completed" && `The turn ${event.error ? `failed. ${event.error.message}` : "was cancelled."}`
      );
    default:
      return false;
  }
}

/** What `run` and `chat` make of an event. */
export async function showEvent(event: SessionEvent, screen: Screen, prompts: Prompts): Promise<void> {
  if (event.type === "text.delta") return screen.answer(event.text);
  if (event.type === "approval.requested") prompts.add(event);
  if (event.type === "approval.resolved") prompts.drop(event.approvalId);
  if (event.type === "turn.ended") screen.endLine();
  const words = noteFor(event);
  if (words) screen.note(words);
  if (event.type === "turn.ended" && event.error) {
    for (const line of await failedRequests(event.turnId)) screen.note(line);
  }
}

import { parseObject } from "../../providers/errors/evidence.ts";
import type { ModelRequest, PromptMessage, PromptPart } from "../../providers/provider.ts";

interface Content {
  text?: string;
  image_url?: string;
}

/** An item of a Responses request, as far as Codex uses them here. */
export interface Item {
  type: string;
  role?: string;
  content?: string | Content[];
  call_id?: string;
  name?: string;
  arguments?: string;
  output?: string | Content[];
}

const listed = (content: Item["content"] = []) => (typeof content === "string" ? [{ text: content }] : content);
const textIn = (content: Item["content"]) =>
  listed(content)
    .map(({ text = "" }) => text)
    .join("");

function toPart({ text = "", image_url: url }: Content): PromptPart {
  if (!url) return { type: "text", text };
  const [mediaType = "", data = ""] = url.slice("data:".length).split(";base64,");
  return { type: "file", blobId: "", size: Buffer.byteLength(data, "base64"), mediaType, data };
}

function toMessage({ type, role, content, call_id: callId = "", name = "", ...item }: Item): PromptMessage[] {
  if (type === "message") return [{ role: role === "assistant" ? role : "user", parts: listed(content).map(toPart) }];
  if (type === "function_call") {
    return [
      { role: "assistant", parts: [{ type: "tool_call", callId, name, input: parseObject(item.arguments!) ?? {} }] },
    ];
  }
  if (type !== "function_call_output") return [];
  return [{ role: "tool", parts: [{ type: "tool_result", callId, name, status: "ok", output: textIn(item.output) }] }];
}

/** One message for each answer, and one for its results. */
function joined(messages: readonly PromptMessage[]): PromptMessage[] {
  const all: PromptMessage[] = [];
  for (const message of messages) {
    const last = all.at(-1);
    if (last?.role === message.role && last.role !== "user") last.parts.push(...message.parts);
    else all.push({ ...message, parts: [...message.parts] });
  }
  return all;
}

/**
 * Codex's request in our terms. Its items have no room for another protocol's reasoning, signatures or error flags,
 * so each answer and its results take those from their place in `ours`, the same conversation as we compiled it.
 */
export function readInput(input: Item[], ours: ModelRequest): ModelRequest {
  const first = input.findIndex(({ role }) => role !== "developer");
  const system = input
    .slice(0, first)
    .map(({ content }) => textIn(content))
    .join("\n\n");
  const theirs = joined(input.slice(first).flatMap(toMessage));
  const places = (messages: PromptMessage[]) => messages.filter(({ role }) => role !== "user");
  const known = places(joined(ours.messages));
  const shape = (messages: PromptMessage[]) =>
    messages.map(({ role, parts }) => role + parts.filter((part) => "callId" in part).length).join();
  if (shape(known) !== shape(places(theirs))) throw new Error("Its request does not hold the conversation.");
  return { ...ours, system, messages: theirs.map((message) => (message.role === "user" ? message : known.shift()!)) };
}

import type { ChatCompletionChunk } from "openai/resources";
import type { ToolCallEvent } from "./provider.ts";

export type CallPiece = ChatCompletionChunk.Choice.Delta.ToolCall & {
  extra_content?: { google?: { thought_signature?: string } };
};
export type Call = ToolCallEvent & { index?: number };

/** `index` may be missing or shared between calls, so a new id is what starts a new call. */
function continued(calls: Call[], { index, id, function: piece }: CallPiece): Call | undefined {
  const atIndex = calls.filter((each) => each.index === index || index === undefined);
  if (id) return atIndex.findLast(({ vendorId }) => !vendorId || vendorId === id);
  const last = atIndex.at(-1);
  // Where there are no ids at all, it is a name after a whole object.
  const another = !last?.vendorId && piece?.name && last?.arguments.endsWith("}") && piece.arguments?.startsWith("{");
  return another ? undefined : last;
}

export function addToCalls(calls: Call[], piece: CallPiece): void {
  let call = continued(calls, piece);
  if (!call) calls.push((call = { type: "tool_call", index: piece.index, name: "", arguments: "" }));
  call.vendorId ||= piece.id || undefined;
  call.name ||= piece.function?.name ?? "";
  call.signature ??= piece.extra_content?.google?.thought_signature;
  // Some servers send an object.
  const text: unknown = piece.function?.arguments ?? "";
  call.arguments += typeof text === "string" ? text : JSON.stringify(text);
}

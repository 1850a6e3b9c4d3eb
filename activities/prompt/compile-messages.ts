import { type HistoryMessage, type Part, partsOf } from "../../schema/message.ts";
import type { PromptMessage } from "../providers/provider.ts";

const usableId = /^[\w-]{1,40}$/;

/** A model may call a tool by any name, which providers would then refuse to be reminded of. */
const usableName = (name: string) =>
  name
    .replace(/[^\w-]/g, "_")
    .replace(/^(?=[\d-])/, "_")
    .slice(0, 64);

/** Reasoning and signatures mean something only to the model that wrote them. */
function forModel(part: Part, own: boolean): Part[] {
  if (part.type === "tool_result" || part.type === "file") return [part];
  const signed = own && part.signature !== undefined;
  if (part.type === "reasoning") return signed || (own && part.text !== "") ? [part] : [];
  if (part.type === "text" && !signed && part.text.trim() === "") return [];
  return [signed || part.signature === undefined ? part : { ...part, signature: undefined }];
}

/** Turns stored messages into ones that any provider accepts. A longer history gives the same beginning. */
export function compileMessages(
  history: readonly Pick<HistoryMessage, "role" | "model" | "parts">[],
  model: string,
): PromptMessage[] {
  const compiled: PromptMessage[] = [];
  const usedIds = new Set<string>();
  const calls = new Map<string, { sentId: string; place: number }>();

  for (const message of history) {
    const own = message.model === model;
    const parts = message.parts
      .flatMap((part) => forModel(part, own))
      .map((part) => {
        if (part.type !== "tool_call") return part;
        // A model gets its own id back when that is usable. Some servers repeat theirs in every step.
        const { callId, vendorId = "" } = part;
        const sentId = own && usableId.test(vendorId) && !usedIds.has(vendorId) ? vendorId : callId;
        usedIds.add(sentId);
        calls.set(callId, { sentId, place: calls.size });
        return { ...part, callId: sentId, name: usableName(part.name) };
      });
    if (parts.every((part) => part.type === "reasoning" || (part.type === "text" && part.text.trim() === ""))) continue;
    const last = compiled.at(-1);
    if (message.role === "tool" && last?.role === "tool") last.parts.push(...parts);
    else compiled.push({ role: message.role, parts, ...(message.role === "assistant" && !own && { foreign: true }) });
  }

  // Results are stored in the order in which they finished.
  for (const message of compiled) {
    if (message.role !== "tool") continue;
    message.parts = partsOf(message.parts, "tool_result")
      .toSorted((a, b) => calls.get(a.callId)!.place - calls.get(b.callId)!.place)
      .map((result) => ({ ...result, callId: calls.get(result.callId)!.sentId, name: usableName(result.name) }));
  }
  // An imported conversation may open with the assistant, which some providers refuse.
  if (compiled[0]?.role === "assistant") compiled.unshift(notice("The conversation begins."));
  return compiled;
}

/** Words from Perdure to the model, in the user's place. */
export const notice = (text: string): PromptMessage => ({ role: "user", parts: [{ type: "text", text: `[${text}]` }] });

import { hash } from "node:crypto";
import type { Responses } from "openai/resources";
import { partsOf } from "../../schema/message.ts";
import type { PromptMessage, PromptPart } from "./provider.ts";
import { dataUrl, isImage } from "./wire.ts";

type Item = Responses.ResponseInputItem;

function toContent(part: PromptPart): Responses.ResponseInputContent[] {
  if (part.type === "text") return [{ type: "input_text", text: part.text }];
  if (part.type !== "file") return [];
  if (isImage(part)) return [{ type: "input_image", image_url: dataUrl(part), detail: "auto" }];
  return [{ type: "input_file", filename: part.name ?? "document.pdf", file_data: dataUrl(part) }];
}

/** A part's signature holds those fields of its output item that must come back with it. */
const itemFields = (part: PromptPart | undefined): { id: string } | undefined =>
  part && "signature" in part && part.signature ? JSON.parse(part.signature) : undefined;

function assistantItems(all: PromptPart[], plainReasoning: boolean): Item[] {
  const parts = all.filter((part) => part.type !== "text" || part.text.trim() !== "");
  return parts.flatMap((part, index): Item[] => {
    const fields = itemFields(part);
    if (part.type === "tool_call") {
      return [
        {
          type: "function_call",
          ...fields,
          call_id: part.callId,
          name: part.name,
          arguments: JSON.stringify(part.input),
        },
      ];
    }
    if (part.type === "text") {
      if (!fields) return [{ type: "message", role: "assistant", content: part.text }];
      const content = [{ type: "output_text" as const, text: part.text, annotations: [] }];
      return [{ type: "message", role: "assistant", status: "completed", ...fields, content }];
    }
    // Reasoning is refused without the item that followed it.
    const next = parts.slice(index).find(({ type }) => type !== "reasoning");
    if (part.type !== "reasoning" || !next) return [];
    if (fields) return itemFields(next) ? [{ type: "reasoning", summary: [], ...fields }] : [];
    const content = [{ type: "reasoning_text" as const, text: part.text }];
    return plainReasoning
      ? [{ type: "reasoning", id: `rs_${hash("sha256", part.text).slice(0, 32)}`, summary: [], content }]
      : [];
  });
}

/** `plainReasoning` says that the server takes back reasoning that it did not encrypt, as local ones do. */
export const toInput = (messages: PromptMessage[], plainReasoning: boolean): Item[] =>
  messages.flatMap(({ role, parts }): Item[] => {
    if (role === "assistant") return assistantItems(parts, plainReasoning);
    if (role === "user") return [{ type: "message", role, content: parts.flatMap(toContent) }];
    return partsOf(parts, "tool_result").map(({ callId, output }) => ({
      type: "function_call_output",
      call_id: callId,
      output,
    }));
  });

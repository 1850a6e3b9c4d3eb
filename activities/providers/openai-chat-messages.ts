import { hash } from "node:crypto";
import type { ChatCompletionContentPart, ChatCompletionMessageParam } from "openai/resources";
import type { Traits } from "../../schema/config/providers.ts";
import { partsOf, textOf } from "../../schema/message.ts";
import type { ModelRequest, PromptPart } from "./provider.ts";
import { dataUrl, foreignSignature, isImage } from "./wire.ts";

function toContent(part: PromptPart): ChatCompletionContentPart[] {
  if (part.type === "text") return [{ type: "text", text: part.text }];
  if (part.type !== "file") return [];
  if (isImage(part)) return [{ type: "image_url", image_url: { url: dataUrl(part) } }];
  return [{ type: "file", file: { filename: part.name ?? "document.pdf", file_data: dataUrl(part) } }];
}

/** The fields in which this server wants its own reasoning back. */
function reasoningFields(parts: PromptPart[], { reasoningField = "reasoning_content", reasoningRequired }: Traits) {
  const reasoning = partsOf(parts, "reasoning");
  const details = reasoning.findLast(({ signature }) => signature)?.signature;
  if (details) return { reasoning_details: JSON.parse(details) as unknown };
  const text = reasoning.map((part) => part.text).join("");
  if (reasoningField === "none" || (!text && !reasoningRequired)) return {};
  if (reasoningField !== "content") return { [reasoningField]: text };
  const said = partsOf(parts, "text").flatMap(toContent);
  return { content: [{ type: "thinking", thinking: [{ type: "text", text }] }, ...said] } as object;
}

export function toChatMessages({ system, messages, model }: ModelRequest, given: Traits): ChatCompletionMessageParam[] {
  // DeepSeek's R1 refuses the reasoning that its later models require.
  const traits: Traits = /\br1\b/i.test(model) ? { ...given, reasoningField: "none" } : given;
  // Mistral wants ids of nine letters or digits, and the assistant between a tool and the user.
  const idOf = (id: string) =>
    traits.mistralHistory && !/^[a-z\d]{9}$/i.test(id) ? hash("sha256", id).slice(0, 9) : id;

  const converted = messages.flatMap(({ role, parts, foreign }, index): ChatCompletionMessageParam[] => {
    if (role === "tool") {
      return partsOf(parts, "tool_result").map(({ callId, output }) => ({
        role,
        tool_call_id: idOf(callId),
        content: output,
      }));
    }
    if (role === "user") {
      const content = parts.some(({ type }) => type === "file") ? parts.flatMap(toContent) : textOf(parts, "\n\n");
      const bridged = traits.mistralHistory && messages[index - 1]?.role === "tool";
      return [...(bridged ? [{ role: "assistant" as const, content: "Noted." }] : []), { role, content }];
    }
    const calls = partsOf(parts, "tool_call").map(({ callId, name, input, signature }, place) => {
      const signed =
        signature ?? (foreign && place === 0 && model.startsWith("gemini-") ? foreignSignature : undefined);
      return {
        id: idOf(callId),
        type: "function" as const,
        function: { name, arguments: JSON.stringify(input) },
        ...(signed && { extra_content: { google: { thought_signature: signed } } }),
      };
    });
    return [
      {
        role,
        content: textOf(parts) || null,
        ...reasoningFields(parts, traits),
        ...(calls.length > 0 && { tool_calls: calls }),
      },
    ];
  });
  return system ? [{ role: "system", content: system }, ...converted] : converted;
}

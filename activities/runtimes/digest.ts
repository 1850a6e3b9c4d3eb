import { createHash } from "node:crypto";
import type { PromptMessage, PromptPart } from "../providers/provider.ts";

function essence(part: PromptPart): unknown[] {
  if (part.type === "tool_call") return [[part.name, part.input]];
  if (part.type === "tool_result") return [[part.status, part.output]];
  return part.type === "file" ? [part.blobId] : [];
}

/**
 * Stands for an engine's settings and what it has seen. It leaves out ids, reasoning and how text was split, which
 * differ between an answer as it streamed and as it was stored.
 */
export function digestOf(setup: unknown, messages: readonly PromptMessage[]): string {
  const digest = createHash("sha256").update(JSON.stringify(setup));
  for (const { role, parts } of messages) {
    const text = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
    digest.update(JSON.stringify([role, text.trim(), parts.flatMap(essence)]));
  }
  return digest.digest("base64url");
}

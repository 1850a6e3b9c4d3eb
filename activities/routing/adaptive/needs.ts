import { type HistoryMessage, type Part, partsOf, textOf } from "../../../schema/message.ts";
import type { Assessment, Needs } from "../../../schema/routing.ts";
import type { ModelFacts } from "../../providers/model-facts.ts";

const charsPerToken = 4;

const signsOfCode = [
  /^(```|~~~)\w/m,
  /\w\.(c|cc|cpp|cs|go|h|java|jsx?|kt|php|py|rb|rs|sh|sql|swift|tsx?)\b(?![./]\w)/,
  /\b(refactor|debug|stack trace|traceback|unit tests?|failing tests?|pull request|codebase|compile error)\b/i,
];

function lengthOf(part: Part): number {
  if (part.type === "tool_call") return JSON.stringify(part.input).length;
  return part.type === "tool_result" ? part.output.length : part.type === "text" ? part.text.length : 0;
}

export function needsOf(history: readonly HistoryMessage[], tools: boolean): Needs {
  const parts = history.flatMap((message) => message.parts);
  // The whole conversation counts, so that "now the other one" keeps the profile and the provider's cache.
  const asked = history.filter(({ role }) => role === "user").map((message) => textOf(message.parts).slice(0, 2000));
  return {
    tools,
    images: partsOf(parts, "file").some(({ mediaType }) => mediaType.startsWith("image/")),
    code: asked.slice(-20).some((text) => signsOfCode.some((sign) => sign.test(text))),
    tokens: Math.ceil(parts.reduce((sum, part) => sum + lengthOf(part), 0) / charsPerToken),
  };
}

export function lackOf(needs: Needs, { contextWindow = Infinity, images }: ModelFacts): Assessment["lacks"] {
  if (needs.tokens > contextWindow) return "window";
  return needs.images && !images ? "images" : null;
}

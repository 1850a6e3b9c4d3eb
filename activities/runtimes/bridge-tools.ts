// An engine's tools are fixed when it starts, so the catalog cannot add to them. The model gets `tool_catalog_search`,
// whose results carry schemas, and `tool_execute`. The journal sees neither: only the catalog's tool and the real one.
import { parseObject } from "../providers/errors/evidence.ts";
import type { ModelRequest, PromptPart, ToolCallEvent, ToolSpec } from "../providers/provider.ts";
import { expandToolName, namesExpandedBy } from "../tools/catalog/expand.ts";

const searchName = "tool_catalog_search";
const execute: ToolSpec = {
  name: "tool_execute",
  description: `Runs a tool that ${searchName} has found.`,
  inputSchema: {
    type: "object",
    properties: { name: { type: "string" }, input: { type: "object", description: "As the tool's schema asks" } },
    required: ["name", "input"],
  },
};

const maxProseChars = 240;

/** Whole sentences up to a limit. Lists stay, because they name the values that a tool takes. */
export function compact(description: string): string {
  const [prose = "", ...items] = description.split(/\n(?=- )/);
  if (prose.length <= maxProseChars) return description;
  const head = prose.slice(0, maxProseChars).toWellFormed();
  return [`${/^.*[.!?](?=\s)/s.exec(head)?.[0] ?? head} …`, ...items].join("\n");
}

/** The request as an engine is given it, and the way back for the model's calls. */
export function bridgeTools(request: ModelRequest) {
  const catalog = request.tools.find(({ name }) => name === expandToolName);
  if (!catalog) return { request, restore: (call: ToolCallEvent) => call };
  const direct = request.tools.slice(0, request.tools.indexOf(catalog));
  const isDirect = new Set(direct.map(({ name }) => name));
  const specs = new Map(request.tools.map((tool) => [tool.name, tool]));

  function bridge(part: PromptPart): PromptPart {
    if ((part.type !== "tool_call" && part.type !== "tool_result") || isDirect.has(part.name)) return part;
    const name = part.name === expandToolName ? searchName : execute.name;
    if (part.type === "tool_call") {
      const isBridged = name === searchName || part.name === execute.name;
      return { ...part, name, input: isBridged ? part.input : { name: part.name, input: part.input } };
    }
    const found = name === searchName ? namesExpandedBy(part.output).flatMap((each) => specs.get(each) ?? []) : [];
    return { ...part, name, output: [part.output, ...found.map((spec) => JSON.stringify(spec))].join("\n") };
  }

  function restore(call: ToolCallEvent): ToolCallEvent {
    if (isDirect.has(call.name)) return call;
    if (call.name === searchName) return { ...call, name: expandToolName };
    const { name, input = {} } = (call.name === execute.name && parseObject(call.arguments)) || {};
    if (typeof name !== "string") return call;
    // Some models write a nested object as JSON text.
    return { ...call, name, arguments: typeof input === "string" ? input : JSON.stringify(input) };
  }

  const lead = `Gives the whole description and schema of any tool. Run one that you lack with ${execute.name}.`;
  const search = { ...catalog, name: searchName, description: `${lead} ${catalog.description.replace(/^.*?\. /, "")}` };
  const tools = [
    ...direct.map((tool) => ({ ...tool, description: compact(tool.description) })),
    ...[search, execute].filter(({ name }) => !isDirect.has(name)),
  ];
  const messages = request.messages.map((message) => ({ ...message, parts: message.parts.map(bridge) }));
  const system = request.system.replaceAll(expandToolName, searchName);
  return { request: { ...request, system, tools, messages }, restore };
}

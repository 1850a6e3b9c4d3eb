import { isObject } from "../../schema/is-object.ts";
import type { ToolSpec } from "../providers/provider.ts";
import { type Arguments } from "./read-arguments.ts";
import { parseLeniently } from "./repair-json.ts";
import type { TextCall } from "./text-calls.ts";

export type OfferedTool = Pick<ToolSpec, "name" | "inputSchema">;

/** A parameter is text unless the tool's schema gives it types, and string is not among them. */
function typed(value: unknown, schema: unknown): unknown {
  const types = isObject(schema) ? [schema.type ?? "string"].flat() : ["string"];
  return types.includes("string") ? value : (parseLeniently(String(value)) ?? value);
}

/** The input of a call that was found in text. Only a tool that was offered can be called in this way. */
export function salvagedArguments({ name, input, fault, untyped }: TextCall, tools: readonly OfferedTool[]): Arguments {
  const tool = tools.find((each) => each.name === name);
  if (!tool) return { input, fault: "No tool of this name was offered." };
  const { properties } = tool.inputSchema;
  if (!untyped || !isObject(properties)) return { input, fault };
  return { input: Object.fromEntries(Object.entries(input).map(([key, text]) => [key, typed(text, properties[key])])) };
}

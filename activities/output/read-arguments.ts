import { isObject } from "../../schema/is-object.ts";
import { parseLeniently, repairJson, type Repairs } from "./repair-json.ts";

/** A call's input. With a `fault`, the call must not run, and the model is told why. */
export interface Arguments {
  input: Record<string, unknown>;
  fault?: string;
}

export const unreadable: Arguments = { input: {}, fault: "The arguments are not valid JSON, or not one whole object." };
export const cutOff: Arguments = { input: {}, fault: "The call was cut off, as happens at the model's output limit." };

export function asArguments(value: unknown): Arguments {
  if (value === undefined) return unreadable;
  return isObject(value) ? { input: value } : { input: {}, fault: "The arguments must be a JSON object." };
}

/** Reads arguments that have had their quotes taken off already, if they had any. */
export const readUnwrapped = (text: string, repairs: Repairs): Arguments =>
  asArguments(repairJson(text.trim() || "{}", repairs));

export function readArguments(text: string, repairs: Repairs): Arguments {
  const inner = text.trimStart().startsWith('"') ? parseLeniently(text) : undefined;
  return readUnwrapped(typeof inner === "string" ? inner : text, repairs);
}

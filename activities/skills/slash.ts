import { type Part, textOf } from "../../schema/message.ts";

/** Reads a message such as "/review src/a.ts" as the input of the `skill` tool. */
export function slashCall(parts: readonly Part[]): { name: string; arguments?: string } | undefined {
  const text = textOf(parts, "\n").trimStart();
  const name = /^\/(\S{1,64})(?!\S)/u.exec(text)?.[1];
  if (!name) return undefined;
  const rest = text.slice(name.length + 1).trim();
  return rest ? { name, arguments: rest } : { name };
}

/** Puts arguments in place of `$ARGUMENTS` and, in a command, of `$1` to `$9`. A skill's `$1` is likely shell code. */
export function fillArguments(body: string, given: string, isCommand: boolean): string {
  const words = isCommand ? (given.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/s, "$1")) : [];
  let used = false;
  const filled = body.replace(/\$(?:ARGUMENTS\b|([1-9])(?!\d))/g, (whole, place?: string) => {
    const value = place ? words[Number(place) - 1] : given;
    used ||= value !== undefined;
    return value ?? whole;
  });
  return given && !used ? `${filled}\n\nArguments: ${given}` : filled;
}

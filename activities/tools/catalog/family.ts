import type { Tool } from "../tool.ts";

/** Tools that the model knows of by one line, until it asks for them. */
export interface Family {
  name: string;
  summary: string;
}

export const inFamily = (family: Family, tools: Tool[]): Tool[] => tools.map((tool) => ({ ...tool, family }));

/** The first line of a text that someone else wrote, at a bounded length. */
export function oneLine(text: string, maxChars: number): string {
  const line = text.trim().split(/[\r\n]/, 1)[0]!;
  return line.length > maxChars ? `${line.slice(0, maxChars - 1).toWellFormed()}…` : line;
}

export function describeFamilies(tools: readonly Tool[]): string {
  const families = Map.groupBy(tools, ({ family }) => family!.name);
  return [...families]
    .map(([name, members]) => `- ${name} (${members.length}): ${oneLine(members[0]!.family!.summary, 160)}`)
    .join("\n");
}

import type { Skill } from "../../schema/skill.ts";
import { oneLine } from "../tools/catalog/family.ts";
import type { Tool } from "../tools/tool.ts";
import { skillCopyTool, skillTool } from "./tools.ts";

const maxListingChars = 8000;
const maxListed = 200;

/** Descriptions share a budget, so they shorten as the skills grow in number. */
function listSkills(skills: readonly Skill[]): string {
  const listed = skills.slice(0, maxListed);
  const lines = listed.map(({ name, description }) => {
    const room = Math.floor(maxListingChars / listed.length) - name.length - 5;
    return room >= 20 && description ? `- ${name}: ${oneLine(description, room)}` : `- ${name}`;
  });
  return lines.join("\n");
}

/** Lists the skills in the description of `skill`. The tools for skills are left out when they have no use. */
export function offerSkills(tools: readonly Tool[], skills: readonly Skill[]): Tool[] {
  const sound = skills.filter(({ error }) => !error);
  const listed = sound.filter(({ modelInvocable }) => modelInvocable);
  // By `run`, since a tool in the config can take either name.
  return tools.flatMap((tool) => {
    if (tool.run === skillCopyTool.run) return sound.some(({ source }) => source !== "workspace") ? tool : [];
    if (tool.run !== skillTool.run) return tool;
    return sound.length > 0 ? { ...tool, description: `${tool.description} Skills:\n${listSkills(listed)}` } : [];
  });
}

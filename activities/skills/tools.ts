import { z } from "zod";
import type { Backend } from "../../infra/backend.ts";
import { turnState } from "../../infra/stores/turn-state.ts";
import { userInput } from "../../infra/stores/user-input.ts";
import type { ToolContext } from "../../schema/config.ts";
import { forkSkill } from "../delegation/spawn.ts";
import { checkpointed } from "../checkpoints/checkpointed.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { workspaceOf } from "../workspace/workspace.ts";
import { bundleOf, copyBundle, listBundle } from "./bundle.ts";
import { findSkills } from "./find-skills.ts";
import { type FoundSkill, readText } from "./read-skill.ts";
import { fillArguments, slashCall } from "./slash.ts";

const maxFilesNamed = 40;

async function usableSkill(name: string, context: ToolContext, backend: Backend): Promise<FoundSkill> {
  const [state] = await turnState(backend.db.sql, context);
  const skills = state ? await findSkills(backend, state) : [];
  const skill = skills.find((each) => each.name === name);
  if (!skill) {
    const names = skills.filter(({ modelInvocable }) => modelInvocable).map((each) => each.name);
    throw new Error(`There is no skill named "${name}". The skills are: ${names.slice(0, 100).join(", ") || "none"}.`);
  }
  if (skill.error) throw new Error(`The skill "${name}" cannot be loaded. ${skill.error}`);
  if (skill.modelInvocable) return skill;
  const sent = await userInput(backend.db.sql, context);
  if (skill.userInvocable && sent.some(({ parts }) => slashCall(parts)?.name === name)) return skill;
  throw new Error(`Only the user can start this skill, with /${name}.`);
}

async function describeFiles(skill: FoundSkill): Promise<string> {
  if (skill.folder === undefined) return "";
  const paths = (await listBundle(bundleOf(skill))).paths.filter((path) => path !== "SKILL.md");
  if (paths.length === 0) return "";
  const names = paths.slice(0, maxFilesNamed).join(", ") + (paths.length > maxFilesNamed ? " and more" : "");
  const how =
    skill.source === "workspace"
      ? `They are in the workspace, in ${skill.folder}.`
      : "Read one by calling skill with `file`. To run one, call skill_copy first.";
  return `\n\n[Files that come with this skill: ${names}. ${how}]`;
}

export const skillTool = defineBuiltIn({
  name: "skill",
  description: "Loads a skill: instructions for one kind of task. When one fits, load it first and follow it.",
  input: z.object({
    name: z.string().max(100),
    arguments: z.string().optional(),
    file: z.string().max(1000).optional().describe("Read this file of the skill's instead"),
  }),
  risk: "read",
  async execute({ name, arguments: given = "", file }, context, backend) {
    const skill = await usableSkill(name, context, backend);
    if (file) return readText(bundleOf(skill), file);
    const text = fillArguments(skill.body, given, skill.folder === undefined) + (await describeFiles(skill));
    return skill.fork ? forkSkill(backend, context, { key: name, prompt: text, ...skill.fork }) : text;
  },
});

const copyFolder = (name: string) => `.skills/${name}`;

const skillCopy = defineBuiltIn({
  name: "skill_copy",
  description: "Copies a skill's files into the workspace, so that its scripts can run.",
  input: z.object({ name: z.string().max(100) }),
  risk: "write",
  idempotent: true,
  subjects: ({ name }) => ({ path: copyFolder(name) }),
  async execute({ name }, context, backend) {
    const skill = await usableSkill(name, context, backend);
    await copyBundle(skill, await workspaceOf(backend, context.sessionId), copyFolder(name));
    return `The files are in ${copyFolder(name)}.`;
  },
});

export const skillCopyTool = checkpointed(skillCopy, { namesFolder: true });

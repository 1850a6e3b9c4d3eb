import { statSync } from "node:fs";
import { LRUCache } from "lru-cache";
import type { Skill } from "../../schema/skill.ts";
import { openFile } from "../workspace/files.ts";
import { resolvePath } from "../workspace/resolve-path.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { ParsedSkill } from "./parse-skill.ts";

/** Where a skill is said to be. No link may lead out of `bounds`. */
export interface SkillPlace {
  source: Skill["source"];
  bounds: Workspace;
  file: string;
  /** Absent for a command, which is one file. */
  folder?: string;
  /** After its folder or file. */
  name: string;
}

export type FoundSkill = SkillPlace & Skill & ParsedSkill;

const maxTextBytes = 256 * 1024;

/** Lets the workspace's guarded file functions keep to another real folder. */
export const boundsAt = (root: string): Workspace => ({ id: "", root, home: root, hidden: [], readOnly: [] });

export async function readText(bounds: Workspace, path: string): Promise<string> {
  await using file = await openFile(bounds, path);
  if (file.size > maxTextBytes) throw new Error(`The file is larger than ${maxTextBytes / 1024} KB.`);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(file.size));
  if (buffer.subarray(0, bytesRead).includes(0)) throw new Error("The file is not UTF-8 text.");
  return new TextDecoder().decode(buffer.subarray(0, bytesRead));
}

type Reading = Omit<Skill, "source"> & ParsedSkill;

const readings = new LRUCache<string, Reading>({
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: ({ body }) => body.length + 2000,
});

const broken = (name: string, error: unknown): Reading => ({
  name,
  description: "",
  modelInvocable: false,
  userInvocable: true,
  body: "",
  error: (error as Error).message.replace(/^path: /, ""),
});

async function read({ bounds, file, name }: SkillPlace): Promise<Reading | undefined> {
  const real = resolvePath(bounds, file);
  const stats = statSync(real, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const key = [real, name, stats.ino, stats.size, stats.ctimeMs].join(" ");
  if (!readings.has(key)) {
    const [{ parseSkill }, text] = await Promise.all([import("./parse-skill.ts"), readText(bounds, file)]);
    try {
      readings.set(key, { ...parseSkill(text, name), error: null });
    } catch (error) {
      readings.set(key, broken(name, error));
    }
  }
  return readings.get(key);
}

/** Gives nothing where there is no file. A fault is in the skill's `error`. */
export async function readSkill(place: SkillPlace): Promise<FoundSkill | undefined> {
  const reading = await read(place).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOTDIR"
      ? undefined
      : broken(place.name, error.errno ? new Error(`It cannot be read (${error.code}).`) : error),
  );
  return reading && { ...place, ...reading };
}

/** Without the server's paths. */
export const presentSkill = ({ name, description, source, modelInvocable, userInvocable, error }: Skill): Skill => ({
  name,
  description,
  source,
  modelInvocable,
  userInvocable,
  error,
});

import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { Refusal } from "../../schema/refusal.ts";
import type { WorkspaceRecord } from "../../schema/workspace.ts";
import { listFolder } from "../workspace/files.ts";
import type { Installation } from "../workspace/guarded-paths.ts";
import { realPath } from "../workspace/real-path.ts";
import { openWorkspace, type Workspace } from "../workspace/workspace.ts";
import { boundsAt, type FoundSkill, readSkill, type SkillPlace } from "./read-skill.ts";

export const maxPerFolder = 200;

type Place = Pick<SkillPlace, "file" | "folder" | "name">;

export interface SkillScope {
  userId: string;
  workspace?: Pick<WorkspaceRecord, "id" | "folder">;
  /** Set in a room, which no member's own skills may reach. */
  specialists?: string[] | null;
}

/** Beside the workspaces, since every process shares that folder. */
export const installedFolder = (home: string, userId: string): string =>
  join(home, "workspaces", "installed-skills", hash("sha256", userId));

export const configuredPath = (path: string): string => resolve(path.replace(/^~(?=\/|$)/, homedir));

/** A folder that is missing or out of bounds holds no skills. */
async function entriesOf(bounds: Workspace, path: string) {
  try {
    if (!existsSync(resolve(bounds.root, path))) return [];
    const { entries } = await listFolder(bounds, path, 0, maxPerFolder);
    return entries.map((entry) => ({ ...entry, name: entry.path.split(sep).at(-1)! }));
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

const skillsIn = async (bounds: Workspace, path: string): Promise<Place[]> =>
  (await entriesOf(bounds, path))
    .filter(({ name, type }) => type !== "file" && !name.startsWith("."))
    .map(({ name }) => ({ name, folder: join(path, name), file: join(path, name, "SKILL.md") }));

/** `git/push.md` is the command `git:push`. */
async function commandsIn(bounds: Workspace, path: string, prefix = ""): Promise<Place[]> {
  const places: Place[] = [];
  for (const { name, type } of await entriesOf(bounds, path)) {
    if (places.length >= maxPerFolder) break;
    if (type === "folder" && !prefix) places.push(...(await commandsIn(bounds, join(path, name), `${name}:`)));
    else if (name.endsWith(".md")) places.push({ name: prefix + name.slice(0, -3), file: join(path, name) });
  }
  return places;
}

const usualPlaces = async (bounds: Workspace, base: string): Promise<Place[]> => [
  ...(await skillsIn(bounds, join(base, ".claude/skills"))),
  ...(await skillsIn(bounds, join(base, ".agents/skills"))),
  ...(await commandsIn(bounds, join(base, ".claude/commands"))),
];

/** Costs three `stat` calls when there are no skills. */
async function findPlaces(
  installation: Installation,
  { userId, workspace, specialists }: SkillScope,
): Promise<SkillPlace[]> {
  const { home, config } = installation;
  const places: SkillPlace[] = [];
  const add = (source: SkillPlace["source"], bounds: Workspace, found: Place[]) =>
    places.push(...found.map((place) => ({ ...place, source, bounds })));

  const root = workspace && (workspace.folder ?? join(home, "workspaces", workspace.id, "files"));
  if (root && [".claude", ".agents"].some((name) => existsSync(join(root, name)))) {
    try {
      const bounds = openWorkspace(installation, workspace);
      add("workspace", bounds, await usualPlaces(bounds, "."));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  if (!specialists && existsSync(installedFolder(home, userId))) {
    const bounds = boundsAt(realPath(installedFolder(home, userId)));
    add("installed", bounds, await skillsIn(bounds, "."));
  }
  for (const path of config.current.skills.paths) {
    // The operator's own links may lead anywhere.
    const [bounds, base] = [boundsAt(sep), configuredPath(path)];
    add("config", bounds, [...(await usualPlaces(bounds, base)), ...(await skillsIn(bounds, base))]);
  }
  return places;
}

/** Sorted by name. Of two with one name, the first is kept. */
export async function readSkills(places: SkillPlace[]): Promise<FoundSkill[]> {
  const skills = new Map<string, FoundSkill>();
  for (const place of places) {
    const skill = await readSkill(place);
    if (skill && !skills.has(skill.name)) skills.set(skill.name, skill);
  }
  return [...skills.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** The workspace's skills come before those that the user installed, and those before the config's. */
export const findSkills = async (installation: Installation, scope: SkillScope): Promise<FoundSkill[]> =>
  readSkills(await findPlaces(installation, scope));

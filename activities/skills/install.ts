import { existsSync } from "node:fs";
import { mkdir, mkdtempDisposable, readdir, realpath, rename } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../schema/refusal.ts";
import type { Skill } from "../../schema/skill.ts";
import { copyBundle } from "./bundle.ts";
import { type Catalogue, withCatalogue } from "./catalogue.ts";
import { maxPerFolder } from "./find-skills.ts";
import { boundsAt, presentSkill } from "./read-skill.ts";

/** Moves a skill out of sight in one step. Says whether it was there. */
const moveAway = (from: string, to: string): Promise<boolean> =>
  rename(from, to).then(
    () => true,
    (error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? false : Promise.reject(error)),
  );

/** Copies a skill into a user's folder, in place of any of that name. No turn sees half of it. */
export const installSkill = (folder: string, catalogue: Catalogue, name: string): Promise<Skill> =>
  withCatalogue(catalogue, async (skills) => {
    const skill = skills.find((each) => each.name === name);
    if (!skill) throw new Refusal(404, "not_found", `The catalogue "${catalogue.name}" has no skill "${name}".`);
    if (skill.error) throw new Refusal(400, "invalid_skill", `The skill "${name}" cannot be loaded. ${skill.error}`);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const target = join(folder, name);
    if (!existsSync(target) && (await readdir(folder)).length >= maxPerFolder) {
      throw new Refusal(409, "too_many_skills", `A user may have ${maxPerFolder} skills installed.`);
    }
    await using draft = await mkdtempDisposable(`${folder}-`);
    await copyBundle(skill, boundsAt(await realpath(draft.path)), "new");
    await moveAway(target, join(draft.path, "old"));
    await rename(join(draft.path, "new"), target).catch((error: NodeJS.ErrnoException) => {
      // Another request has just installed it.
      if (error.code !== "ENOTEMPTY") throw error;
    });
    return presentSkill({ ...skill, source: "installed" });
  });

export async function uninstallSkill(folder: string, name: string): Promise<void> {
  if (existsSync(folder)) {
    await using bin = await mkdtempDisposable(`${folder}-`);
    if (await moveAway(join(folder, name), join(bin.path, "old"))) return;
  }
  throw new Refusal(404, "not_found", `No skill named "${name}" is installed.`);
}

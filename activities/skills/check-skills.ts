import { existsSync } from "node:fs";
import { type Check, ok, warning } from "../doctor/check.ts";
import { configuredPath, findSkills } from "./find-skills.ts";

/** Looks only at the config's paths. `GET /v1/skills` has the faults of a user's own skills. */
export const checkSkills: Check = async ({ home, config }) => {
  const { paths } = config.skills;
  if (paths.length === 0) return [];
  const skills = await findSkills({ home, config: { current: config } }, { userId: "" });
  const faults = [
    ...paths
      .filter((path) => !existsSync(configuredPath(path)))
      .map((path) => warning("Skills", `${path} does not exist.`, "Correct skills.paths in the config.")),
    ...skills.flatMap(({ name, error, file }) => (error ? warning(`Skill ${name}`, error, `Correct ${file}.`) : [])),
  ];
  return faults.length > 0 ? faults : [ok("Skills", `The config's paths hold ${skills.length}.`)];
};

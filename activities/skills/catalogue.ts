import { execFile } from "node:child_process";
import { mkdtempDisposable, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { guardSecrets, log } from "../../infra/log.ts";
import type { Config } from "../../schema/config.ts";
import type { CatalogueConfig } from "../../schema/config/skills.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Skill } from "../../schema/skill.ts";
import { readSkills } from "./find-skills.ts";
import { boundsAt, type FoundSkill, presentSkill } from "./read-skill.ts";

const maxSkills = 2000;

export type Catalogue = CatalogueConfig & { name: string };

export function findCatalogue({ skills: { catalogues } }: Config, name: string): Catalogue {
  if (Object.hasOwn(catalogues, name)) return { name, ...catalogues[name]! };
  throw new Refusal(404, "not_found", `catalogue: The config has no "${name}" in skills.catalogues.`);
}

async function git({ name, url }: Catalogue, ...args: string[]): Promise<string> {
  const { username, password } = URL.parse(url) ?? {};
  guardSecrets(password || username);
  const options = { env: { ...process.env, GIT_TERMINAL_PROMPT: "0" }, timeout: 60_000, maxBuffer: 16 * 1024 * 1024 };
  try {
    return (await promisify(execFile)("git", args, options)).stdout;
  } catch (err) {
    // What git says may quote the address, which only the operator should see.
    log.warn({ err, catalogue: name }, "could not fetch a catalogue of skills");
    throw new Refusal(503, "catalogue_unavailable", `git could not fetch the catalogue "${name}". The log says why.`);
  }
}

/** Works on a fresh checkout, which is deleted afterwards. */
export async function withCatalogue<T>(catalogue: Catalogue, work: (skills: FoundSkill[]) => Promise<T>): Promise<T> {
  const { name, url, ref } = catalogue;
  await using scratch = await mkdtempDisposable(join(tmpdir(), "perdure-catalogue-"));
  const root = await realpath(scratch.path);
  await git(catalogue, "clone", "--quiet", "--depth=1", ...(ref ? [`--branch=${ref}`] : []), "--", url, root);
  const files = await git(catalogue, "-C", root, "ls-files", "-z", "--", ":(glob)**/SKILL.md");
  const places = files
    .split("\0")
    .slice(0, -1)
    .slice(0, maxSkills)
    .map((file) => ({
      source: "catalogue" as const,
      bounds: boundsAt(root),
      file,
      folder: dirname(file),
      name: file === "SKILL.md" ? name : basename(dirname(file)),
    }));
  return await work(await readSkills(places));
}

const listings = new LRUCache<string, Skill[], Catalogue>({
  max: 100,
  ttl: 60_000,
  fetchMethod: (_key, _stale, { context }) => withCatalogue(context, async (skills) => skills.map(presentSkill)),
});

export const listCatalogue = (catalogue: Catalogue): Promise<Skill[]> =>
  listings.forceFetch(JSON.stringify(catalogue), { context: catalogue });

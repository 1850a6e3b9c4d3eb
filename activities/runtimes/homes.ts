import { mkdir, mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { readSettings } from "../../infra/settings.ts";

const abandonedMs = 86_400_000;
let swept: Promise<void> | undefined;

/** A home goes with its engine, unless the whole machine or container has stopped at once. */
async function sweep(homes: string): Promise<void> {
  for (const name of await readdir(homes)) {
    const home = join(homes, name);
    if (Date.now() - (await stat(home)).mtimeMs > abandonedMs) await rm(home, { recursive: true, force: true });
  }
}

/** An empty folder in the data folder, which only this user can read. */
export async function makeHome(): Promise<string> {
  const homes = join(readSettings().home, "engines");
  await mkdir(homes, { recursive: true, mode: 0o700 });
  swept ??= sweep(homes).catch(() => void (swept = undefined));
  return mkdtemp(join(homes, "engine-"));
}

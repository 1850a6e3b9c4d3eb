import { spawnSync } from "node:child_process";
import { existsSync, globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { SetupError } from "../settings.ts";

const programs = {
  postgres: {
    conda: ["postgresql=18", "pgvector"],
    // initdb stands beside the server, and is missing where only the client is installed.
    file: "initdb",
    elsewhere: ["/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/{opt/homebrew,usr/local}/opt/postgresql*/bin"],
  },
  temporal: { conda: ["temporalio-cli"], file: "temporal", elsewhere: [join(homedir(), ".temporalio/bin")] },
  sandbox: {
    conda: ["ripgrep", ...(process.platform === "linux" ? ["bubblewrap", "socat"] : [])],
    file: "rg",
    elsewhere: [],
  },
};

export const isRoot = process.getuid?.() === 0;

/** As root, Postgres runs under another uid, which cannot enter root's home folder. */
export const cacheFolder = () =>
  process.env.PERDURE_CACHE ||
  (isRoot ? "/var/cache/perdure" : join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "perdure"));

/** The path of a program: in the folder `first`, on PATH, or in the newest folder that `elsewhere` matches. */
export function locate(file: string, elsewhere: string[] = [], first?: string): string | undefined {
  const newestFirst = globSync(elsewhere).toSorted((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return [...(first ? [first] : []), ...(process.env.PATH ?? "").split(delimiter), ...newestFirst]
    .map((dir) => join(dir, file))
    .find(existsSync);
}

function installWithConda(client: string, prefix: string, packages: string[]): void {
  process.stderr.write(`Installing ${packages.join(", ")} from conda-forge into ${prefix}. This happens once.\n`);
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(dirname(prefix), { recursive: true, mode: 0o755 });
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  const { status } = spawnSync(client, [...args, ...packages], { stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new SetupError(`${client} could not install ${packages.join(", ")}.`);
}

const condaClient = () => ["micromamba", "mamba", "conda"].map((each) => locate(each)).find(Boolean);

/** Whether `programFolder` would find or could install a service's programs. Installs nothing. */
export const isObtainable = (name: keyof typeof programs): boolean =>
  existsSync(join(cacheFolder(), name, ".installed")) ||
  Boolean(condaClient() ?? locate(programs[name].file, programs[name].elsewhere));

/** The folder that holds a service's programs: the cache, a new conda install, or what the system has. */
export function programFolder(name: keyof typeof programs): string {
  const { conda, file, elsewhere } = programs[name];
  const prefix = join(cacheFolder(), name);
  const complete = join(prefix, ".installed");
  if (existsSync(complete)) return join(prefix, "bin");

  const client = condaClient();
  if (client) {
    installWithConda(client, prefix, conda);
    writeFileSync(complete, "");
    return join(prefix, "bin");
  }

  const installed = locate(file, elsewhere);
  if (installed) return dirname(installed);
  const command =
    process.platform === "darwin" ? "brew install micromamba" : '"${SHELL}" <(curl -L micro.mamba.pm/install.sh)';
  throw new SetupError(
    `Perdure needs ${name === "sandbox" ? conda.join(", ") : name}, and found neither it nor a conda client to install it with. Run this, then start again:\n\n` +
      `  ${command}\n\nOr point PERDURE_DATABASE_URL and TEMPORAL_ADDRESS at servers of your own.`,
  );
}

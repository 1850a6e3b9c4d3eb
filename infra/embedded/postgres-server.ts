import { spawnSync } from "node:child_process";
import { chownSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { keptSecret, readHomeFile, SetupError } from "../settings.ts";
import { writeHomeFile } from "./process-record.ts";
import { isRoot, programFolder } from "./programs.ts";
import { supervise } from "./supervise.ts";

const nobody = 65_534;

/**
 * Postgres refuses to run as root. Under its own uid it may be unable to walk down to the data folder, so it is
 * started inside that folder and reaches it through /proc. The folder above can then stay closed to other users.
 */
const inFolder = (cwd: string) => ({
  path: isRoot && process.platform === "linux" ? "/proc/self/cwd" : cwd,
  options: { cwd, env: { LC_ALL: "C" }, ...(isRoot && { uid: nobody, gid: nobody }) },
});

/** Builds the cluster under another name first, so that a crash halfway leaves none. */
function createCluster(programs: string, folder: string, password: string): void {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(join(draft, "data"), { mode: 0o700, recursive: true });
  writeFileSync(join(draft, "password"), password);
  if (isRoot) for (const name of [".", "data", "password"]) chownSync(join(draft, name), nobody, nobody);
  const { path, options } = inFolder(join(draft, "data"));
  const flags = ["--username=perdure", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"];
  const result = spawnSync(join(programs, "initdb"), ["-D", path, "--pwfile=../password", ...flags], options);
  if (result.status !== 0) throw new SetupError(`initdb failed: ${result.error?.message ?? String(result.stderr)}`);
  renameSync(join(draft, "data"), folder);
  rmSync(draft, { recursive: true });
}

/** A cluster opens only with its own major version, so it keeps the programs that made it when others appear. */
function programsFor(home: string, folder: string): string {
  const version = readHomeFile(folder, "PG_VERSION")?.trim();
  const kept = version && readHomeFile(home, "postgres-programs")?.trim();
  const programs = kept && existsSync(join(kept, "postgres")) ? kept : programFolder("postgres");
  const actual = /\d+/.exec(String(spawnSync(join(programs, "postgres"), ["--version"]).stdout))?.[0];
  if (version && actual !== version) {
    throw new SetupError(
      `The data in ${folder} needs Postgres ${version}, and ${programs} has ${actual}. Install Postgres ${version}, ` +
        `and write the path of its bin folder into ${join(home, "postgres-programs")}.`,
    );
  }
  writeHomeFile(home, "postgres-programs", programs);
  return programs;
}

export const embeddedDatabaseUrl = (home: string, port: number): string =>
  `postgres://perdure:${keptSecret(home, "postgres-password")}@127.0.0.1:${port}/postgres`;

export function startPostgres(home: string, port: number): Promise<() => Promise<void>> {
  const folder = join(home, "postgres");
  const programs = programsFor(home, folder);
  if (!existsSync(folder)) createCluster(programs, folder, keptSecret(home, "postgres-password"));
  const { path, options } = inFolder(folder);
  const settings = {
    listen_addresses: "127.0.0.1",
    port,
    unix_socket_directories: "",
    max_connections: 200,
    jit: "off",
  };
  return supervise(home, {
    name: "postgres",
    command: join(programs, "postgres"),
    args: ["-D", path, ...Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${value}`])],
    options,
    // The server that wrote this file is known to be gone, but its pid may have been reused.
    beforeEachStart: () => rmSync(join(folder, "postmaster.pid"), { force: true }),
    async isReady() {
      const sql = postgres(embeddedDatabaseUrl(home, port), { max: 1, connect_timeout: 2 });
      return sql`select`.then(Boolean, () => false).finally(() => sql.end());
    },
  });
}

// A backup is a gzipped tar file: a dump of the database, beside the files of the data folder.
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { readHomeFile, SetupError } from "../settings.ts";

export const dumpFile = "perdure-database.dump";

/** What belongs to one run or one machine. Everything else in the data folder is users' data. */
const notKept =
  /^(postgres.*|temporal\..*|ports\.json|api-url|workflow-bundle|.*\.pid|staging|engines|before-restore-.*|lost\+found)$/;

export const keptEntries = (home: string): string[] => readdirSync(home).filter((name) => !notKept.test(name));

/** An empty folder on the data folder's own disk. */
export function stagingFolder(home: string): Disposable & { path: string } {
  const path = join(home, "staging");
  const remove = () => rmSync(path, { recursive: true, force: true });
  remove();
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return { path, [Symbol.dispose]: remove };
}

export async function runProgram(command: string, args: string[], env = {}, harmlessCode?: number): Promise<void> {
  await promisify(execFile)(command, args, { env: { PATH: process.env.PATH, ...env }, maxBuffer: Infinity }).catch(
    (error: Error & { code?: number; stderr?: string }) => {
      if (error.code === harmlessCode) return;
      throw new SetupError(`${basename(command)} failed: ${error.stderr?.trim() || error.message}`);
    },
  );
}

/** Runs a client program of the data folder's own Postgres. The password stays out of the list of processes. */
export function runPostgresClient(home: string, program: string, databaseUrl: string, args: string[]): Promise<void> {
  const url = new URL(databaseUrl);
  const env = { PGPASSWORD: url.password };
  url.password = "";
  return runProgram(join(readHomeFile(home, "postgres-programs")!, program), ["--dbname", url.href, ...args], env);
}

import { existsSync, mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { embeddedDatabaseUrl, startPostgres } from "../embedded/postgres-server.ts";
import { claimHome } from "../embedded/process-record.ts";
import { stopService } from "../embedded/supervise.ts";
import { SetupError } from "../settings.ts";
import { dumpFile, runPostgresClient, runProgram, stagingFolder } from "./archive.ts";
import { recoverDatabase } from "./recover.ts";

const staysInPlace = /^(ports\.json|.*\.pid|staging|before-restore-.*|lost\+found)$/;

/** Makes a whole data folder in `staging`, with its open work ended. */
async function unpack(file: string, staging: string): Promise<Record<string, number>> {
  const dump = join(staging, dumpFile);
  const refusal = (why: string) => new SetupError(`${file} is not a whole Perdure backup: ${why}`);
  await runProgram("tar", ["-xzpf", file, "-C", staging]).catch((error: Error) =>
    Promise.reject(refusal(error.message)),
  );
  if (!existsSync(dump)) throw refusal("it holds no database.");

  const port = await getPort({ host: "127.0.0.1" });
  await using _postgres = { [Symbol.asyncDispose]: await startPostgres(staging, port) };
  const url = embeddedDatabaseUrl(staging, port);
  await runPostgresClient(staging, "pg_restore", url, ["--no-owner", "--single-transaction", dump]);
  await runPostgresClient(staging, "vacuumdb", url, ["--analyze-only"]);
  return await recoverDatabase(url);
}

/**
 * Puts a backup in the data folder, which is not touched until the backup has loaded. What was there is moved aside,
 * Temporal's file with it: the database says what is left to do.
 */
export async function restore(home: string, file: string, { replace = false }) {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new SetupError(`There is no file ${file}.`);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  using _claim = { [Symbol.dispose]: claimHome(home, "perdure", "Perdure") };
  if (existsSync(join(home, "postgres")) && !replace) {
    throw new SetupError(`${home} already holds data. Add --replace to move that aside, or set PERDURE_HOME.`);
  }
  // What kill -9 left running, of a start or of an earlier restore.
  await Promise.all([
    stopService(home, "postgres"),
    stopService(home, "temporal"),
    stopService(join(home, "staging"), "postgres"),
  ]);
  using staging = stagingFolder(home);
  const ended = await unpack(file, staging.path);

  // The database leaves first and arrives last, so that it never meets another's files or workflows.
  const entries = (folder: string) =>
    readdirSync(folder)
      .filter((name) => !staysInPlace.test(name) && name !== dumpFile)
      .toSorted((a, b) => Number(a === "postgres") - Number(b === "postgres"));
  const old = entries(home).toReversed();
  const aside = old.length > 0 ? join(home, `before-restore-${Date.now()}`) : undefined;
  if (aside) {
    mkdirSync(aside, { mode: 0o700 });
    for (const name of old) renameSync(join(home, name), join(aside, name));
  }
  for (const name of entries(staging.path)) renameSync(join(staging.path, name), join(home, name));
  return { ended, aside };
}

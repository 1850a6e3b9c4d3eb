import { existsSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { claimHome, runningProcess } from "../embedded/process-record.ts";
import { findServices, startServices } from "../embedded/services.ts";
import { SetupError } from "../settings.ts";
import { dumpFile, keptEntries, runPostgresClient, runProgram, stagingFolder } from "./archive.ts";

/** GNU tar's word for a file that changed while it was read. */
const changedMeanwhile = process.platform === "linux" ? 1 : undefined;

/** Writes the embedded database and the data folder's files to one file, whether or not Perdure is running. */
export async function backUp(home: string, file: string): Promise<void> {
  if (!existsSync(join(home, "postgres"))) throw new SetupError(`There is no embedded database in ${home}.`);
  if (existsSync(file)) throw new SetupError(`${file} exists already. Name a new file.`);
  if (file.startsWith(home + sep)) throw new SetupError(`Name a file outside the data folder ${home}.`);
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory()) {
    throw new SetupError(`There is no folder ${dirname(file)}.`);
  }

  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(claimHome(home, "backup", "A backup", "Wait for it."));
  if (!runningProcess(home, "perdure")) cleanUp.defer(await startServices(home, {}, { withTemporal: false }));
  const staging = cleanUp.use(stagingFolder(home)).path;
  const draft = `${file}.partial`;
  cleanUp.defer(() => rmSync(draft, { force: true }));
  writeFileSync(draft, "", { mode: 0o600 });

  // The database is first, so that the files which it refers to are there.
  const dump = ["--format=custom", "--compress=0", "--file", join(staging, dumpFile)];
  await runPostgresClient(home, "pg_dump", findServices(home, {}).databaseUrl, dump);
  const files = keptEntries(home).map((name) => `./${name}`);
  const contents = ["-C", staging, `./${dumpFile}`, ...(files.length > 0 ? ["-C", home, ...files] : [])];
  await runProgram("tar", ["-czf", draft, ...contents], {}, changedMeanwhile);
  writeFileSync(draft, "", { flag: "a", flush: true });
  renameSync(draft, file);
}

import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { readSettings, SetupError } from "../infra/settings.ts";
import { globalOptions, print, printJson } from "./output.ts";

function embeddedHome(): string {
  if (!process.env.PERDURE_DATABASE_URL) return readSettings().home;
  throw new SetupError(
    'PERDURE_DATABASE_URL names a Postgres of your own. Back it up and restore it with its own tools, and run "perdure recover" after a restore.',
  );
}

function reportEnded(ended: Record<string, number>): void {
  if (globalOptions.json) return printJson({ ended });
  const rows = Object.entries(ended).map(([table, count]) => `\n  ${table.replaceAll("_", " ")}: ${count}`);
  console.log(
    rows.length > 0
      ? `This work was open in the backup and may have gone on after it. It is marked as failed, and will not run by itself:${rows.join("")}`
      : "No work was open in the backup.",
  );
}

export function addBackupCommands(program: Command): void {
  program
    .command("backup")
    .summary("write the database and workspaces to a file")
    .description("write the embedded database and the workspaces to one file; Perdure may be running")
    .argument("[file]", "the file to write (default: perdure-<time>.tar.gz)")
    .action(async (name = `perdure-${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}.tar.gz`) => {
      const [home, file] = [embeddedHome(), resolve(name as string)];
      console.error(`Backing up ${home} …`);
      await (await import("../infra/backup/backup.ts")).backUp(home, file);
      console.error(`Wrote ${(statSync(file).size / 1e6).toFixed(1)} MB. It holds keys and every user's data.`);
      print({ file }, file);
    });
  program
    .command("restore")
    .summary("load a backup")
    .description("load a backup into the data folder; Perdure must be stopped")
    .argument("<file>", "a file that backup wrote")
    .option("--replace", "move the data that is there aside")
    .action(async (file: string, options: { replace?: boolean }) => {
      const home = embeddedHome();
      console.error(`Restoring into ${home} …`);
      const { ended, aside } = await (await import("../infra/backup/restore.ts")).restore(home, resolve(file), options);
      if (globalOptions.json) return printJson({ ended, aside });
      reportEnded(ended);
      if (aside) console.log(`The data that was there is now in ${aside}.`);
      console.log('Restored. Run "perdure start".');
    });
  program
    .command("recover")
    .summary("make a restore by other tools safe")
    .description("after a restore by other tools, and before any start: end the work that was open in the backup")
    .action(async () => {
      const { recoverDatabase } = await import("../infra/backup/recover.ts");
      const { findServices, startServices } = await import("../infra/embedded/services.ts");
      const outside = process.env.PERDURE_DATABASE_URL;
      const { home } = readSettings();
      if (outside) return reportEnded(await recoverDatabase(outside));
      if (!statSync(resolve(home, "postgres"), { throwIfNoEntry: false })) {
        throw new SetupError(`There is no embedded database in ${home}. Set PERDURE_DATABASE_URL or PERDURE_HOME.`);
      }
      await using _postgres = { [Symbol.asyncDispose]: await startServices(home, {}, { withTemporal: false }) };
      reportEnded(await recoverDatabase(findServices(home, {}).databaseUrl));
    });
}

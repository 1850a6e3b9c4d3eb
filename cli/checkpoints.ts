import type { Command } from "commander";
import { SetupError } from "../infra/settings.ts";
import type { Checkpoint, Rewound, SkipReason } from "../schema/checkpoint.ts";
import { listAll, requestJson } from "./connect.ts";

const reasons: Record<SkipReason, string> = {
  changed_by_others: "someone else has changed it",
  not_kept: "checkpoints do not cover it",
  failed: "the file system refused",
};

const pathOf = (sessionId: string, rest: string) => `/v1/sessions/${encodeURIComponent(sessionId)}/${rest}`;
const checkpointsOf = (sessionId: string) => Array.fromAsync(listAll<Checkpoint>(pathOf(sessionId, "checkpoints")));

async function latestTurn(sessionId: string): Promise<string> {
  const latest = (await checkpointsOf(sessionId)).findLast(({ current }) => current);
  if (!latest) throw new SetupError("This session has no turn to take back.");
  return latest.turnId;
}

// Names and messages are printed as JSON, so that they cannot send the terminal commands.
function print({ restored, skipped }: Rewound): void {
  for (const path of restored) console.log(`Restored ${JSON.stringify(path)}`);
  for (const { path, reason } of skipped) console.log(`Skipped ${JSON.stringify(path)}: ${reasons[reason]}`);
}

export function addCheckpointCommands(program: Command): void {
  program
    .command("checkpoints <session>")
    .description("print each turn's id, state, number of changed files and message")
    .action(async (sessionId: string) => {
      for (const { turnId, current, fileCount, text } of await checkpointsOf(sessionId)) {
        console.log([turnId, current ? "current" : "rewound", fileCount, JSON.stringify(text)].join("\t"));
      }
    });
  program
    .command("rewind <session> [turn]")
    .description("take a session and its files back to before a turn; without one, the latest")
    .option("--end", "go to the end of the turn, which keeps it")
    .option("--no-files", "leave the files as they are")
    .option("--undo", "undo the latest rewind")
    .action(async (sessionId: string, turn: string | undefined, options: Record<"end" | "files" | "undo", boolean>) => {
      const { end, files, undo } = options;
      if (undo && (turn || end || !files)) throw new SetupError("--undo takes no turn and no other option.");
      const body = undo ? {} : { turnId: turn ?? (await latestTurn(sessionId)), at: end ? "end" : "start", files };
      print(await requestJson<Rewound>("POST", pathOf(sessionId, undo ? "rewind/undo" : "rewind"), body));
      console.log(undo ? "Undid the rewind." : `Rewound. To undo it: perdure rewind ${sessionId} --undo`);
    });
  program
    .command("fork <session> [turn]")
    .description("copy a session up to the end of a turn, and print the new session's id")
    .option("--start", "stop before the turn")
    .option("--title <title>", "the new session's title")
    .action(async (sessionId: string, turn: string | undefined, { start, title }: { start?: true; title?: string }) => {
      const body = { turnId: turn ?? (start && (await latestTurn(sessionId))), at: start ? "start" : "end", title };
      console.log((await requestJson<{ id: string }>("POST", pathOf(sessionId, "fork"), body)).id);
    });
}

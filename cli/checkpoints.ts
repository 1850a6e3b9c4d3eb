import type { Command } from "commander";
import { SetupError } from "../infra/settings.ts";
import type { Rewound, SkipReason } from "../schema/checkpoint.ts";
import { api, byId } from "./connect.ts";
import { UsageError } from "./exit-codes.ts";
import { globalOptions, print, printEach, printRow } from "./output.ts";

const reasons: Record<SkipReason, string> = {
  changed_by_others: "someone else has changed it",
  not_kept: "checkpoints do not cover it",
  failed: "the file system refused",
};

async function latestTurn(sessionId: string): Promise<string> {
  // In pages of one, the transcript is the conversation backwards.
  for await (const { turnId } of api().list("/v1/sessions/{id}/transcript", {
    ...byId(sessionId),
    query: { limit: 1 },
  })) {
    if (turnId) return turnId;
  }
  throw new SetupError("This session has no turn to take back.");
}

function printRewound(rewound: Rewound, words: string): void {
  if (!globalOptions.json) {
    for (const path of rewound.restored) printRow(`Restored ${JSON.stringify(path)}`);
    for (const { path, reason } of rewound.skipped) printRow(`Skipped ${JSON.stringify(path)}: ${reasons[reason]}`);
  }
  print(rewound, words);
}

export function addCheckpointCommands(program: Command): void {
  program
    .command("checkpoints <session>")
    .summary("list the points that a session can go back to")
    .description("print each turn's id, state, number of changed files and message")
    .action(async (sessionId: string) => {
      await printEach(
        api().list("/v1/sessions/{id}/checkpoints", byId(sessionId)),
        ({ turnId, current, fileCount, text }) => [
          turnId,
          current ? "current" : "rewound",
          fileCount,
          JSON.stringify(text),
        ],
      );
    });
  program
    .command("rewind <session> [turn]")
    .summary("take a session and its files back")
    .description("take a session and its files back to before a turn; without one, the latest")
    .option("--end", "go to the end of the turn, which keeps it")
    .option("--no-files", "leave the files as they are")
    .option("--undo", "undo the latest rewind")
    .action(async (sessionId: string, turn: string | undefined, options: Record<"end" | "files" | "undo", boolean>) => {
      const { end, files, undo } = options;
      if (undo && (turn || end || !files)) throw new UsageError("--undo takes no turn and no other option.");
      const session = byId(sessionId);
      if (undo) return printRewound(await api().post("/v1/sessions/{id}/rewind/undo", session), "Undid the rewind.");
      const body = { turnId: turn ?? (await latestTurn(sessionId)), at: end ? "end" : "start", files } as const;
      const rewound = await api().post("/v1/sessions/{id}/rewind", { ...session, body });
      printRewound(rewound, `Rewound. To undo it: perdure rewind ${sessionId} --undo`);
    });
  addForkCommand(program);
}

export function addForkCommand(parent: Command): void {
  parent
    .command("fork <session> [turn]")
    .summary("copy a session, and print the new one's id")
    .description("copy a session up to the end of a turn, and print the new session's id")
    .option("--start", "stop before the turn")
    .option("--title <title>", "the new session's title")
    .action(async (sessionId: string, turn: string | undefined, { start, title }: { start?: true; title?: string }) => {
      const body = {
        turnId: turn ?? (start && (await latestTurn(sessionId))),
        at: start ? "start" : "end",
        title,
      } as const;
      const fork = await api().post("/v1/sessions/{id}/fork", { ...byId(sessionId), body });
      print(fork, fork.id);
    });
}

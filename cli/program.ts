// A command imports anything heavy when it runs, so that --help and the client commands start quickly.
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addApprovalCommands } from "./approvals.ts";
import { addAutomationCommands } from "./automations.ts";
import { addBackupCommands } from "./backup.ts";
import { addBatchCommands } from "./batches.ts";
import { addChannelCommands } from "./channels.ts";
import { addCheckpointCommands } from "./checkpoints.ts";
import { addCooldownCommands } from "./cooldowns.ts";
import { addDocumentCommands } from "./documents.ts";
import { exitCodes, exitWith } from "./exit-codes.ts";
import { addInboxCommands } from "./inbox.ts";
import { addKeyCommands } from "./keys.ts";
import { addLearningCommands } from "./learning.ts";
import { addMcpCommands } from "./mcp.ts";
import { addMediaCommands } from "./media.ts";
import { addMemoryCommands } from "./memory.ts";
import { addModelCommands } from "./models.ts";
import { globalOptions } from "./output.ts";
import { addRoutingCommand } from "./routing.ts";
import { addServerCommands } from "./server-commands.ts";
import { addSessionCommands } from "./sessions.ts";
import { addSkillCommands } from "./skills.ts";
import { addTalkCommands } from "./talk-commands.ts";
import { addUsageCommand } from "./usage.ts";
import { addUserCommands } from "./users.ts";
import { addWebhookCommands } from "./webhooks.ts";
import { addWikiCommands } from "./wiki.ts";

const groups = {
  "Set up and serve:": [addServerCommands],
  "Talk to an agent:": [addTalkCommands, addSessionCommands, addApprovalCommands, addCheckpointCommands],
  "Work in the background:": [addBatchCommands, addAutomationCommands, addInboxCommands, addWebhookCommands],
  "What agents know:": [addMemoryCommands, addLearningCommands, addWikiCommands, addDocumentCommands],
  "Models and tools:": [addModelCommands, addCooldownCommands, addRoutingCommand, addMcpCommands, addSkillCommands],
  "Images and video:": [addMediaCommands],
  "Administer:": [addKeyCommands, addUserCommands, addChannelCommands, addUsageCommand, addBackupCommands],
};

const examples = `
Examples:
  perdure init && perdure start
  perdure chat --here --profile coding
  git diff | perdure run "Review this"
  perdure sessions list --json | jq .title

Exit codes: 0 done, 1 failed, 2 bad usage, 3 no server, 130 cancelled.`;

export const program = new Command("perdure")
  .description(manifest.description)
  .version(manifest.version)
  .option("--json", "print JSON, one value a line")
  .option("--user <id>", "act as this user; needs the admin key")
  .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => termOf(command) })
  .addHelpText("after", examples)
  .showHelpAfterError("Add --help to see what it takes.")
  .exitOverride(({ exitCode }) => process.exit(exitCode && exitCodes.usage))
  .hook("preAction", (root, command) => {
    Object.assign(globalOptions, root.opts());
    // The reader, such as `head`, has all that it wants. A server outlives whoever reads its banner.
    if (!["start", "api", "worker"].includes(command.name())) process.stdout.on("error", stopPrinting);
  });

function stopPrinting(error: NodeJS.ErrnoException): never {
  return error.code === "EPIPE" ? process.exit() : exitWith(error);
}

/** A mistyped subcommand would otherwise become an argument of the default one. */
function refuseUnknownWord(command: Command): void {
  const [word] = command.args;
  const names = command.commands.map((each) => each.name());
  if (word && !word.startsWith("-") && !names.includes(word)) {
    command.error(`error: unknown command '${word}'. Use one of: ${names.join(", ")}`);
  }
}

function termOf(command: Command): string {
  return `${command.name()} ${command.usage().replace(/\[(options|command)\] ?/g, "")}`.trim();
}

program.commandsGroup("Help:").helpCommand("help [command]", "show what a command takes");
for (const [heading, members] of Object.entries(groups)) {
  program.commandsGroup(heading);
  for (const add of members) add(program);
}
for (const command of program.commands) command.hook("preSubcommand", refuseUnknownWord);

import { type Command, Option } from "commander";
import type { SessionOptions } from "./choose-session.ts";
import type { RunOptions } from "./run.ts";

const existing = ["session", "continue"];

const withSessionOptions = (command: Command) =>
  command
    .option("-s, --session <id>", "go on in this session")
    .addOption(new Option("-c, --continue", "go on in your newest session").conflicts("session"))
    .option("-a, --agent <name>", "the agent that answers")
    .option("-m, --model <provider/model>", "the model that answers")
    .option("--runtime <name>", "native, claude or codex")
    .addOption(new Option("-w, --workspace <name>", "work in this workspace").conflicts(existing))
    .addOption(new Option("--here", "work in the current folder").conflicts([...existing, "workspace"]))
    .option("--mode <mode>", "explore, normal or trust")
    .option("--reviewer <reviewer>", "user, auto_review or full_access")
    .option("--profile <name>", "assistant or coding")
    .option("--plan", "only read until you approve a plan");

export function addTalkCommands(program: Command): void {
  withSessionOptions(program.command("chat"))
    .description("talk in the terminal")
    .addHelpText("after", "\nWhat you type during a turn steers it. Ctrl-C cancels the turn, and Ctrl-D leaves.")
    .action(async (options: SessionOptions) => (await import("./chat.ts")).chat(options));
  withSessionOptions(program.command("run"))
    .description("send one message and stream the answer")
    .argument("[message...]", "the message; what is piped in is added to it")
    .option("--events", "print each event as a line of JSON")
    .addHelpText(
      "after",
      '\nExamples:\n  git diff | perdure run "Review this" > review.md\n  perdure run --json "Name a colour" | jq -r .text',
    )
    .action(async (words: string[], options: RunOptions) => (await import("./run.ts")).run(words, options));
}

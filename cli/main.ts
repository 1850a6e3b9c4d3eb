#!/usr/bin/env node
// Each command loads its own module, so that --help and the client commands start quickly.
import { enableCompileCache } from "node:module";
import { Command } from "commander";
import { loadDotEnv, SetupError } from "../infra/settings.ts";
import manifest from "../package.json" with { type: "json" };
import { addAutomationCommands } from "./automations.ts";
import { addApprovalCommands } from "./approvals.ts";
import { addBackupCommands } from "./backup.ts";
import { addBatchCommands } from "./batches.ts";
import { addCheckpointCommands } from "./checkpoints.ts";
import { addCooldownCommands } from "./cooldowns.ts";
import type { DoctorOptions } from "./doctor.ts";
import { addDocumentCommands } from "./documents.ts";
import { addKeyCommands } from "./keys.ts";
import { addLearningCommands } from "./learning.ts";
import { addWikiCommands } from "./wiki.ts";
import { addMcpCommands } from "./mcp.ts";
import { addMemoryCommands } from "./memory.ts";
import { addRoutingCommand } from "./routing.ts";
import type { RunOptions } from "./run.ts";
import { addSkillCommands } from "./skills.ts";
import { addUsageCommand } from "./usage.ts";
import { addUserCommands } from "./users.ts";

enableCompileCache();
loadDotEnv();

const program = new Command("perdure").description(manifest.description).version(manifest.version).showHelpAfterError();
const serve = async (parts: { services?: boolean; api?: boolean; worker?: boolean }) =>
  (await import("./serve.ts")).serve(parts);

program
  .command("start")
  .description("run the API, a worker, and embedded Postgres and Temporal")
  .option("--no-worker", "leave the worker out")
  .action(({ worker }: { worker: boolean }) => serve({ services: true, api: true, worker }));
program
  .command("api")
  .description("run one more API replica")
  .action(() => serve({ api: true }));
program
  .command("worker")
  .description("run one more worker")
  .action(() => serve({ worker: true }));
program
  .command("run")
  .description("send one message and stream the answer")
  .argument("[message...]", "the message; without it, standard input")
  .option("-s, --session <id>", "go on in this session")
  .option("-a, --agent <name>", "the agent that answers")
  .option("-m, --model <provider/model>", "the model that answers")
  .option("--runtime <name>", "native, claude or codex")
  .option("-w, --workspace <name>", "work in this workspace")
  .option("--here", "work in the current folder")
  .option("--mode <mode>", "explore, normal or trust")
  .option("--reviewer <reviewer>", "user, auto_review or full_access")
  .option("--profile <name>", "assistant or coding")
  .option("--plan", "only read until you approve a plan")
  .action(async (words: string[], options: RunOptions) => (await import("./run.ts")).run(words, options));
program
  .command("doctor")
  .description("check the services, the config and the providers, and say how to fix each failure")
  .option("--live", "also make one model call")
  .option("-m, --model <provider/model>", "the model for that call")
  .option("--json", "print JSON")
  .action(async (options: DoctorOptions) => (await import("./doctor.ts")).doctor(options));
addBackupCommands(program);
addBatchCommands(program);
addCheckpointCommands(program);
addAutomationCommands(program);
addApprovalCommands(program);
addKeyCommands(program);
addUserCommands(program);
addUsageCommand(program);
addCooldownCommands(program);
addRoutingCommand(program);
addMcpCommands(program);
addSkillCommands(program);
addMemoryCommands(program);
addDocumentCommands(program);
addLearningCommands(program);
addWikiCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof SetupError ? error.message : error);
  process.exit(1);
}

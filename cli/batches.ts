import type { Command } from "commander";
import type { Batch, BatchSummary } from "../schema/batch.ts";
import { listAll, requestJson } from "./connect.ts";

const path = (id: string, rest = "") => `/v1/batches/${encodeURIComponent(id)}${rest}`;

function printSummary({ id, kind, status, counts }: BatchSummary): void {
  const tally = Object.entries(counts).map(([name, count]) => `${count} ${name}`);
  console.log([id, kind, status, tally.join(", ")].join("\t"));
}

/** A model's text must not be able to drive the terminal. */
const preview = (text: string) => text.slice(0, 100).replace(/\p{Cc}+/gu, " ");

export function addBatchCommands(program: Command): void {
  const batches = program.command("batches").description("see, cancel and retry batches of subagent tasks");
  batches
    .command("list", { isDefault: true })
    .description("print each batch's id, kind, status and tasks, newest first")
    .option("--status <status>", "running, completed, partial, failed or cancelled")
    .action(async ({ status }: { status?: string }) => {
      const query = status ? `?status=${encodeURIComponent(status)}` : "";
      for await (const batch of listAll<BatchSummary>(`/v1/batches${query}`)) printSummary(batch);
    });
  batches
    .command("show <id>")
    .description("print each task's key, status, attempt and the start of its result")
    .option("--wait <seconds>", "wait this long for the batch to end", "0")
    .option("--json", "print everything, as JSON")
    .action(async (id: string, { wait, json }: { wait: string; json?: boolean }) => {
      const batch = await requestJson<Batch>("GET", path(id, `?wait=${encodeURIComponent(wait)}`));
      if (json) return console.log(JSON.stringify(batch, null, 2));
      printSummary(batch);
      for (const { key, status, attempt, error, text } of batch.tasks) {
        console.log([key, status, attempt, preview(error?.message ?? text)].join("\t"));
      }
    });
  batches
    .command("cancel <id>")
    .description("stop a batch and whatever has come of it")
    .action(async (id: string) => printSummary(await requestJson("POST", path(id, "/cancel"))));
  batches
    .command("retry <id>")
    .description("run again the tasks that did not complete")
    .action(async (id: string) => printSummary(await requestJson("POST", path(id, "/retry"))));
}

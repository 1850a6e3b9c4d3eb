import type { Command } from "commander";
import type { Wire } from "../api/client/index.ts";
import type { BatchSummary } from "../schema/batch.ts";
import { api, byId, type Unchecked } from "./connect.ts";
import { UsageError } from "./exit-codes.ts";
import { globalOptions, newest, note, print, printRow } from "./output.ts";

const tally = ({ counts }: Wire<BatchSummary>) =>
  Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ");

const printSummary = (batch: Wire<BatchSummary>) => print(batch, batch.id, batch.kind, batch.status, tally(batch));

/** The batch once it has ended or the time is up. A terminal is told how far it has come meanwhile. */
async function awaitBatch(id: string, seconds: number) {
  if (!(seconds >= 0)) throw new UsageError("--wait takes a number of seconds.");
  const deadline = Date.now() + seconds * 1000;
  for (let shown = ""; ;) {
    const wait = Math.max(0, Math.min(2, Math.ceil((deadline - Date.now()) / 1000)));
    const batch = await api().get("/v1/batches/{id}", { ...byId(id), query: { wait } });
    if (batch.status !== "running" || Date.now() >= deadline) return batch;
    if (process.stderr.isTTY && tally(batch) !== shown) note((shown = tally(batch)));
  }
}

export function addBatchCommands(program: Command): void {
  const batches = program.command("batches").description("see, cancel and retry subagents' tasks");
  batches
    .command("list", { isDefault: true })
    .description("print each batch's id, kind, status and tasks, newest first")
    .option("--status <status>", "running, completed, partial, failed or cancelled")
    .action(async ({ status }: { status?: Unchecked }) => {
      for await (const batch of newest(api().list("/v1/batches", { query: { status } }))) printSummary(batch);
    });
  batches
    .command("show <id>")
    .description("print each task's key, status, attempt and the start of its result")
    .option("--wait <seconds>", "wait this long for the batch to end", "0")
    .action(async (id: string, { wait }: { wait: string }) => {
      const batch = await awaitBatch(id, Number(wait));
      printSummary(batch);
      if (globalOptions.json) return;
      for (const { key, status, attempt, error, text } of batch.tasks) {
        printRow(key, status, attempt, (error?.message ?? text).slice(0, 100));
      }
    });
  batches
    .command("cancel <id>")
    .description("stop a batch and whatever has come of it")
    .action(async (id: string) => printSummary(await api().post("/v1/batches/{id}/cancel", byId(id))));
  batches
    .command("retry <id>")
    .description("run again the tasks that did not complete")
    .action(async (id: string) => printSummary(await api().post("/v1/batches/{id}/retry", byId(id))));
}

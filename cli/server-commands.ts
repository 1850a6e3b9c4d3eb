import type { Command } from "commander";
import type { DoctorOptions } from "./doctor.ts";

const serve = async (parts: { services?: boolean; api?: boolean; worker?: boolean }) =>
  (await import("./serve.ts")).serve(parts);

export function addServerCommands(program: Command): void {
  program
    .command("init")
    .description("write a typed config with one example tool")
    .argument("[folder]", "where to write it", ".")
    .action(async (folder: string) => (await import("./init.ts")).init(folder));
  program
    .command("start")
    .description("run the API, a worker, Postgres and Temporal")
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
    .command("doctor")
    .description("check the installation, and say how to fix it")
    .option("--live", "also make one model call")
    .option("-m, --model <provider/model>", "the model for that call")
    .action(async (options: DoctorOptions) => (await import("./doctor.ts")).doctor(options));
}

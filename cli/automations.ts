import type { Command } from "commander";
import type { Wire } from "../api/client/index.ts";
import type { Automation, AutomationRun } from "../schema/automation.ts";
import { api, byId, type Unchecked } from "./connect.ts";
import { newest, print } from "./output.ts";

type Options = Record<string, string | undefined>;

const withFields = (command: Command) =>
  command
    .option("--cron <expression>", 'five fields, such as "0 9 * * 1-5"')
    .option("--time-zone <name>", "for --cron, such as Europe/Berlin; default UTC")
    .option("--every <duration>", "an interval, such as 10m")
    .option("--at <time>", "one time, such as 2030-01-31T09:00:00Z")
    .option("-n, --name <name>", "the title of its sessions and notifications")
    .option("-a, --agent <name>", "the agent that answers")
    .option("-m, --model <provider/model>", "the model that answers")
    .option("-w, --workspace <name>", "work in this workspace")
    .option("--permission-mode <mode>", "explore, normal or trust")
    .option("--overlap <choice>", "skip, queue or allow")
    .option("--catch-up <choice>", "latest, all or none");

const bodyOf = ({ cron, timeZone, every, at, ...fields }: Options) => ({
  ...fields,
  schedule: (cron ?? timeZone ?? every ?? at) === undefined ? undefined : { cron, timeZone, every, at },
});

function printAutomation(automation: Wire<Automation>): void {
  const { id, paused, nextDueTimes, schedule, name, prompt } = automation;
  const next = paused ? "paused" : (nextDueTimes[0] ?? "not due");
  print(automation, id, next, JSON.stringify(schedule), JSON.stringify(name ?? prompt.slice(0, 60)));
}

const printRun = (run: Wire<AutomationRun>) => print(run, run.dueAt, run.status, run.turnId ?? "-", run.reason);

export function addAutomationCommands(program: Command): void {
  const automations = program.command("automations").description("run prompts on a schedule");
  const change = async (id: string, body: object) =>
    printAutomation(await api().patch("/v1/automations/{id}", { ...byId(id), body }));
  withFields(automations.command("create <prompt...>"))
    .description("create an automation; without a schedule it runs only on request")
    .option("--session <kind>", "fresh or continuing")
    .option("-s, --session-id <id>", "continue this session")
    .action(async (words: string[], options: Options) => {
      const { schedule = null, ...fields } = bodyOf(options);
      const body = { ...fields, schedule, prompt: words.join(" ") } as Unchecked;
      printAutomation(await api().post("/v1/automations", { body }));
    });
  automations
    .command("list", { isDefault: true })
    .description("print each automation's id, next due time, schedule and name")
    .action(async () => {
      for await (const automation of api().list("/v1/automations")) printAutomation(automation);
    });
  withFields(automations.command("edit <id>"))
    .description("change an automation")
    .option("-p, --prompt <text>", "what each run is asked")
    .action((id: string, options: Options) => change(id, bodyOf(options)));
  automations
    .command("pause <id>")
    .description("let due times pass without a run")
    .action((id: string) => change(id, { paused: true }));
  automations
    .command("resume <id>")
    .description("go on from the next due time")
    .action((id: string) => change(id, { paused: false }));
  automations
    .command("run <id>")
    .description("run an automation now")
    .action(async (id: string) => printRun(await api().post("/v1/automations/{id}/runs", byId(id))));
  automations
    .command("runs <id>")
    .description("print each run's due time, status, turn and reason, newest first")
    .action(async (id: string) => {
      for await (const run of newest(api().list("/v1/automations/{id}/runs", byId(id)))) printRun(run);
    });
  automations
    .command("delete <id>")
    .description("delete an automation and cancel its unfinished runs")
    .action(async (id: string) => {
      await api().delete("/v1/automations/{id}", byId(id));
      print({ deleted: id }, "Deleted.");
    });
}

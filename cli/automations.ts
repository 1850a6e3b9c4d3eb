import type { Command } from "commander";
import type { Automation, AutomationRun } from "../schema/automation.ts";
import { listAll, request, requestJson } from "./connect.ts";

type Options = Record<string, string | undefined>;

const pathOf = (id: string) => `/v1/automations/${encodeURIComponent(id)}`;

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

function print({ id, paused, nextDueTimes, schedule, name, prompt }: Automation): void {
  const next = paused ? "paused" : String(nextDueTimes[0] ?? "not due");
  console.log([id, next, JSON.stringify(schedule), JSON.stringify(name ?? prompt.slice(0, 60))].join("\t"));
}

const printRun = ({ dueAt, status, reason, turnId }: AutomationRun) =>
  console.log([String(dueAt), status, turnId ?? "-", reason ?? ""].join("\t").trimEnd());

export function addAutomationCommands(program: Command): void {
  const automations = program.command("automations").description("run prompts on a schedule");
  const change = async (id: string, body: object) => print(await requestJson("PATCH", pathOf(id), body));
  withFields(automations.command("create <prompt...>"))
    .description("create an automation; without a schedule it runs only on request")
    .option("--session <kind>", "fresh or continuing")
    .option("-s, --session-id <id>", "continue this session")
    .action(async (words: string[], options: Options) => {
      const { schedule = null, ...fields } = bodyOf(options);
      print(await requestJson("POST", "/v1/automations", { ...fields, schedule, prompt: words.join(" ") }));
    });
  automations
    .command("list")
    .description("print each automation's id, next due time, schedule and name")
    .action(async () => {
      for await (const automation of listAll<Automation>("/v1/automations")) print(automation);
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
    .action(async (id: string) => printRun(await requestJson("POST", `${pathOf(id)}/runs`)));
  automations
    .command("runs <id>")
    .description("print each run's due time, status, turn and reason, newest first")
    .action(async (id: string) => {
      for await (const run of listAll<AutomationRun>(`${pathOf(id)}/runs`)) printRun(run);
    });
  automations
    .command("delete <id>")
    .description("delete an automation and cancel its unfinished runs")
    .action(async (id: string) => {
      await request("DELETE", pathOf(id));
      console.log("Deleted.");
    });
}

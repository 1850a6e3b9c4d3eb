import type { Command } from "commander";
import { addForkCommand } from "./checkpoints.ts";
import { api, byId } from "./connect.ts";
import { globalOptions, inert, newest, note, print, printDownload, printEach, printJson } from "./output.ts";
import { describeCall } from "./show-event.ts";

async function show(id: string): Promise<void> {
  for await (const message of api().list("/v1/sessions/{id}/messages", byId(id))) {
    const calls = message.parts.filter((part) => part.type === "tool_call").map(describeCall);
    const body = [message.text, ...calls].filter(Boolean).join("\n");
    if (globalOptions.json) printJson(message);
    // The indent keeps a message from passing for the next one's heading.
    else if (body) console.log(`${message.role}:\n${inert(body).replace(/^/gm, "  ")}`);
  }
}

async function cancel(id: string): Promise<void> {
  const { turns } = await api().get("/v1/sessions/{id}/transcript", { ...byId(id), query: { limit: 1 } });
  const open = turns.filter(({ status }) => ["queued", "running", "waiting"].includes(status));
  if (open.length === 0) note("No turn is open.");
  // The queue goes first, or its next turn would start.
  for (const turn of open.toReversed()) {
    const ended = await api().cancel(turn.id);
    print(ended, turn.id, ended.status);
  }
}

export function addSessionCommands(program: Command): void {
  const sessions = program.command("sessions").description("list, read and act on conversations");
  sessions
    .command("list", { isDefault: true })
    .description("print each session's id, last change, agent and title, newest first")
    .action(() =>
      printEach(newest(api().list("/v1/sessions")), ({ id, updatedAt, agent, title }) => [id, updatedAt, agent, title]),
    );
  sessions.command("show <id>").description("print the conversation").action(show);
  sessions
    .command("turns <id>")
    .description("print each turn's id, status, and what it waits for or why it failed")
    .action((id: string) =>
      printEach(api().list("/v1/sessions/{id}/turns", byId(id)), (turn) => [
        turn.id,
        turn.status,
        turn.waitingFor ?? turn.error?.message,
      ]),
    );
  sessions
    .command("rename <id> <title...>")
    .description("change the title")
    .action(async (id: string, words: string[]) =>
      print(await api().patch("/v1/sessions/{id}", { ...byId(id), body: { title: words.join(" ") } }), "Renamed."),
    );
  sessions.command("cancel <id>").description("cancel the active turn and those in the queue").action(cancel);
  sessions
    .command("compact <id>")
    .description("summarise the older part of the conversation now")
    .action(async (id: string) => {
      if (process.stderr.isTTY) note("Summarising …");
      const answer = await api().post("/v1/sessions/{id}/compact", byId(id));
      print(answer, answer.compacted ? "Compacted." : "There was nothing to summarise.");
    });
  addForkCommand(sessions);
  sessions
    .command("export <id>")
    .description("print all of it as one JSON document")
    .action(async (id: string) => printDownload(await api().request("get", "/v1/sessions/{id}/export", byId(id))));
  sessions
    .command("delete <id>")
    .description("stop its turn and delete all that is in it")
    .action(async (id: string) => {
      await api().delete("/v1/sessions/{id}", byId(id));
      print({ deleted: id }, "Deleted.");
    });
}

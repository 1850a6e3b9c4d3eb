import type { Command } from "commander";
import { api, byId } from "./connect.ts";
import { globalOptions, inert, newest, print, printEach, printJson } from "./output.ts";

export function addInboxCommands(program: Command): void {
  const inbox = program.command("inbox").description("read what automations and agents have sent you");
  inbox
    .command("list", { isDefault: true })
    .description("print each notification's id, time, state, title and start, newest first")
    .option("--unread", "only those not yet read")
    .action(({ unread }: { unread?: true }) =>
      printEach(newest(api().list("/v1/notifications", { query: { unread: unread && "true" } })), (each) => [
        each.id,
        each.createdAt,
        each.readAt ? "read" : "unread",
        each.title,
        each.text.slice(0, 100),
      ]),
    );
  inbox
    .command("read <id>")
    .description("print a notification, and mark it as read")
    .action(async (id: string) => {
      const notification = await api().post("/v1/notifications/{id}/read", byId(id));
      if (globalOptions.json) printJson(notification);
      else console.log(inert(notification.text));
    });
  inbox
    .command("read-all")
    .description("mark all as read")
    .action(async () => {
      await api().post("/v1/notifications/read");
      print({ unread: 0 }, "All are marked as read.");
    });
  inbox
    .command("delete <id>")
    .description("delete a notification")
    .action(async (id: string) => {
      await api().delete("/v1/notifications/{id}", byId(id));
      print({ deleted: id }, "Deleted.");
    });
}

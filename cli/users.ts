import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { api, byId, unlessMissing } from "./connect.ts";
import { note, print, printEach } from "./output.ts";

const suspension = "/v1/admin/suspensions/{userId}";

export function addUserCommands(program: Command): void {
  const users = program.command("users").description("list, suspend, restore and delete users");
  users
    .command("list", { isDefault: true })
    .description("print each user, and since when")
    .action(() =>
      printEach(api().list("/v1/admin/users"), ({ id, createdAt, deleting }) => [
        id,
        createdAt,
        ...(deleting ? ["being deleted"] : []),
      ]),
    );
  users
    .command("delete <user>")
    .description("delete the user and everything of theirs, for good")
    .requiredOption("--yes", "confirm it")
    .option("--no-wait", "return before a worker has finished")
    .action(async (userId: string, { wait }: { wait: boolean }) => {
      await api().delete("/v1/admin/users/{id}", byId(userId));
      if (!wait) return print({ deleting: userId }, `Deleting ${userId}.`);
      note(`Deleting ${userId} …`);
      while ((await unlessMissing(api().get("/v1/admin/users/{id}", byId(userId))))?.deleting) await sleep(500);
      print({ deleted: userId }, `Deleted ${userId}.`);
    });
  users
    .command("suspend <user>")
    .description("cancel the user's turns and refuse their messages")
    .option("-n, --note <text>", "why, for other admins")
    .action(async (userId: string, body: { note?: string }) => {
      await api().put(suspension, { params: { userId }, body });
      print({ suspended: userId }, `Suspended ${userId}.`);
    });
  users
    .command("restore <user>")
    .description("end a suspension")
    .action(async (userId: string) => {
      await api().delete(suspension, { params: { userId } });
      print({ restored: userId }, `Restored ${userId}.`);
    });
  users
    .command("suspended")
    .description("print each suspended user, since when, and the note")
    .action(() =>
      printEach(api().list("/v1/admin/suspensions"), (each) => [
        each.userId,
        each.createdAt,
        JSON.stringify(each.note ?? ""),
      ]),
    );
}

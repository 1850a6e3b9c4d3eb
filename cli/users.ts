import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Suspension } from "../schema/usage.ts";
import { listAll, request } from "./connect.ts";

const pathOf = (userId: string) => `/v1/admin/suspensions/${encodeURIComponent(userId)}`;
const listUsers = () => listAll<{ id: string; createdAt: string; deleting: boolean }>("/v1/admin/users");

export function addUserCommands(program: Command): void {
  const users = program.command("users").description("list, suspend, restore and delete users");
  users
    .command("list")
    .description("print each user, and since when")
    .action(async () => {
      for await (const { id, createdAt, deleting } of listUsers()) {
        console.log([id, createdAt, ...(deleting ? ["being deleted"] : [])].join("\t"));
      }
    });
  users
    .command("delete <user>")
    .description("delete the user and everything of theirs, for good")
    .requiredOption("--yes", "confirm it")
    .option("--no-wait", "return before a worker has finished")
    .action(async (userId: string, { wait }: { wait: boolean }) => {
      await request("DELETE", `/v1/admin/users/${encodeURIComponent(userId)}`);
      console.log(`Deleting ${userId}.`);
      if (!wait) return;
      while ((await Array.fromAsync(listUsers())).some(({ id, deleting }) => id === userId && deleting))
        await sleep(500);
      console.log(`Deleted ${userId}.`);
    });
  users
    .command("suspend <user>")
    .description("cancel the user's turns and refuse their messages")
    .option("-n, --note <text>", "why, for other admins")
    .action(async (userId: string, { note }: { note?: string }) => {
      await request("PUT", pathOf(userId), { note });
      console.log(`Suspended ${userId}.`);
    });
  users
    .command("restore <user>")
    .description("end a suspension")
    .action(async (userId: string) => {
      await request("DELETE", pathOf(userId));
      console.log(`Restored ${userId}.`);
    });
  users
    .command("suspended")
    .description("print each suspended user, since when, and the note")
    .action(async () => {
      for await (const { userId, createdAt, note } of listAll<Suspension>("/v1/admin/suspensions")) {
        console.log([userId, createdAt, JSON.stringify(note ?? "")].join("\t"));
      }
    });
}

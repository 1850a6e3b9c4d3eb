import type { Command } from "commander";
import type { Suspension } from "../schema/usage.ts";
import { listAll, request } from "./connect.ts";

const pathOf = (userId: string) => `/v1/admin/suspensions/${encodeURIComponent(userId)}`;

export function addUserCommands(program: Command): void {
  const users = program.command("users").description("suspend and restore users");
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

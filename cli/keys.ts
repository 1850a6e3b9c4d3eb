import type { Command } from "commander";
import type { ApiKey } from "../schema/key.ts";
import { listAll, requestJson } from "./connect.ts";

export function addKeyCommands(program: Command): void {
  program
    .command("console")
    .description("print a link that signs one browser in to the console")
    .action(async () => console.log((await requestJson<{ url: string }>("POST", "/v1/sign-ins")).url));
  const keys = program.command("keys").description("create, list and revoke users' API keys");
  keys
    .command("create <user>")
    .description("print a new key for a user; it cannot be shown again")
    .option("-n, --name <name>", "what the key is for")
    .action(async (userId: string, { name }: { name?: string }) => {
      console.log((await requestJson<{ key: string }>("POST", "/v1/keys", { userId, name })).key);
    });
  keys
    .command("list")
    .description("print each key's id, user, state and name")
    .action(async () => {
      for await (const { id, userId, revokedAt, name } of listAll<ApiKey>("/v1/keys")) {
        console.log([id, userId, revokedAt ? "revoked" : "active", JSON.stringify(name ?? "")].join("\t"));
      }
    });
  keys
    .command("revoke <id>")
    .description("revoke a key")
    .action(async (id: string) => {
      const { userId } = await requestJson<ApiKey>("DELETE", `/v1/keys/${encodeURIComponent(id)}`);
      console.log(`Revoked the key of ${userId}.`);
    });
}

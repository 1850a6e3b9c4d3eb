import type { Command } from "commander";
import { api, byId } from "./connect.ts";
import { print, printEach } from "./output.ts";

export function addKeyCommands(program: Command): void {
  program
    .command("console")
    .description("print a link that signs a browser in")
    .action(async () => {
      const link = await api().post("/v1/sign-ins");
      print(link, link.url);
    });
  const keys = program.command("keys").description("create, list and revoke users' API keys");
  keys
    .command("create <user>")
    .description("print a new key for a user; it cannot be shown again")
    .option("-n, --name <name>", "what the key is for")
    .action(async (userId: string, { name }: { name?: string }) => {
      const created = await api().post("/v1/keys", { body: { userId, name } });
      print(created, created.key);
    });
  keys
    .command("list", { isDefault: true })
    .description("print each key's id, user, state and name")
    .action(() =>
      printEach(api().list("/v1/keys"), ({ id, userId, revokedAt, name }) => [
        id,
        userId,
        revokedAt ? "revoked" : "active",
        JSON.stringify(name ?? ""),
      ]),
    );
  keys
    .command("revoke <id>")
    .description("revoke a key")
    .action(async (id: string) => {
      const key = await api().delete("/v1/keys/{id}", byId(id));
      print(key, `Revoked the key of ${key.userId}.`);
    });
}

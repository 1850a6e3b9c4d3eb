import type { Command } from "commander";
import { api, byId, type Unchecked } from "./connect.ts";
import { newest, print, printEach } from "./output.ts";

export function addWebhookCommands(program: Command): void {
  const webhooks = program.command("webhooks").description("have events posted to a URL");
  webhooks
    .command("list", { isDefault: true })
    .description("print each webhook's id, URL and events")
    .action(() => printEach(api().list("/v1/webhooks"), ({ id, url, events }) => [id, url, events.join(",")]));
  webhooks
    .command("create <url>")
    .description("print a new webhook's id and signing secret; the secret cannot be shown again")
    .option("--events <list>", "such as turn.ended,batch.ended; all unless given", (list) => list.split(","))
    .action(async (url: string, { events }: { events?: Unchecked }) => {
      const webhook = await api().post("/v1/webhooks", { body: { url, events } });
      print(webhook, webhook.id, webhook.secret);
    });
  webhooks
    .command("rotate <id>")
    .description("replace the signing secret, and print the new one")
    .action(async (id: string) => {
      const webhook = await api().post("/v1/webhooks/{id}/secret", byId(id));
      print(webhook, webhook.secret);
    });
  webhooks
    .command("delete <id>")
    .description("delete a webhook and its deliveries")
    .action(async (id: string) => {
      await api().delete("/v1/webhooks/{id}", byId(id));
      print({ deleted: id }, "Deleted.");
    });
  webhooks
    .command("deliveries [webhook]")
    .description("print each delivery's id, event, status, attempts and error, newest first")
    .option("--status <status>", "pending, delivered or failed")
    .action((destinationId: string | undefined, { status }: { status?: Unchecked }) =>
      printEach(newest(api().list("/v1/deliveries", { query: { destinationId, status } })), (each) => [
        each.id,
        each.type,
        each.status,
        each.attempts,
        each.error,
      ]),
    );
  webhooks
    .command("replay [delivery]")
    .description("send a delivery again or, without one, all that failed")
    .action(async (id?: string) => {
      if (id !== undefined) return print(await api().post("/v1/deliveries/{id}/replay", byId(id)), "Sending it again.");
      const answer = await api().post("/v1/deliveries/replay", { body: {} });
      print(answer, `Sending ${answer.replayed} again.`);
    });
}

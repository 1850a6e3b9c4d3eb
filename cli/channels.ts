import type { Command } from "commander";
import { api, byId } from "./connect.ts";
import { print, printEach } from "./output.ts";

const backlog = ({ pending, held, failed }: Record<"pending" | "held" | "failed", number>) =>
  `${pending} pending, ${held} held, ${failed} failed`;

export function addChannelCommands(program: Command): void {
  const channels = program.command("channels").description("see the chat channels, and pair people with them");
  channels
    .command("status", { isDefault: true })
    .description("print each channel's connection and what it has not delivered")
    .action(() =>
      printEach(api().list("/v1/admin/channels"), (it) => [it.name, it.status, it.account, backlog(it), it.error]),
    );
  channels
    .command("wechat-login")
    .description("log a WeChat bot in by QR code, and print its settings for .env")
    .option("--api-root <url>", "where WeChat's bot API is")
    .action(async (options: { apiRoot?: string }) => (await import("./wechat-login.ts")).wechatLogin(options));
  channels
    .command("senders")
    .description("print those who have a pairing code or are paired")
    .action(() =>
      printEach(api().list("/v1/admin/channel-senders"), ({ id, channel, senderId, name, code, userId }) => [
        id,
        channel,
        senderId,
        name,
        code ? `waits with ${code}` : `paired as ${userId}`,
      ]),
    );
  channels
    .command("approve <code>")
    .description("let in the sender who was given this pairing code")
    .option("--as <user>", 'the user that they act as, such as "default" for yourself; without it, a new one')
    .action(async (code: string, { as }: { as?: string }) => {
      const sender = await api().post("/v1/admin/channel-senders", { body: { code, userId: as } });
      print(sender, `Paired ${sender.name} on ${sender.channel} as the user ${sender.userId}.`);
    });
  channels
    .command("remove <sender>")
    .description("end a pairing or drop a code, by the id that `senders` prints first")
    .action(async (id: string) => {
      await api().delete("/v1/admin/channel-senders/{id}", byId(id));
      print({ id }, "Removed.");
    });
  channels
    .command("threads")
    .description("print each chat, its user and session, and what it has not been sent")
    .action(() =>
      printEach(api().list("/v1/admin/channel-threads"), (it) => [
        it.id,
        it.channel,
        it.name ?? it.chatId,
        it.userId,
        it.sessionId,
        backlog(it),
        it.error,
      ]),
    );
  channels
    .command("bind <thread> [session]")
    .description("go on with that session in a chat; without one, unbind it")
    .action(async (id: string, sessionId?: string) => {
      const body = { sessionId: sessionId ?? null };
      const thread = await api().patch("/v1/admin/channel-threads/{id}", { ...byId(id), body });
      print(thread, sessionId ? "Bound." : "Its next message starts a new session.");
    });
  channels
    .command("replay <thread>")
    .description("send a chat's failed deliveries again")
    .action(async (id: string) => {
      const answer = await api().post("/v1/admin/channel-threads/{id}/replay", byId(id));
      print(answer, `Replayed ${answer.replayed}.`);
    });
}

import { guardSecrets, scrub } from "../../infra/log.ts";
import { describeFetchError } from "../../infra/net/read-body.ts";
import { cleanText } from "../../schema/clean.ts";
import type { Config } from "../../schema/config.ts";
import type { ChannelConfig } from "../../schema/config/channels/index.ts";
import type { Adapter } from "./adapter.ts";

/** A platform's library is imported only when one of its channels is used. */
async function createAdapter(config: ChannelConfig): Promise<Adapter> {
  switch (config.platform) {
    case "telegram":
      return (await import("./telegram/adapter.ts")).telegramAdapter(config);
    case "discord":
      return (await import("./discord/adapter.ts")).discordAdapter(config);
    case "slack":
      return (await import("./slack/adapter.ts")).slackAdapter(config);
    case "feishu":
      return (await import("./feishu/adapter.ts")).feishuAdapter(config);
    case "qq":
      return (await import("./qq/adapter.ts")).qqAdapter(config);
    case "wechat":
      return (await import("./wechat/adapter.ts")).wechatAdapter(config);
  }
}

export interface Channel {
  name: string;
  settings: ChannelConfig;
  adapter: Adapter;
}

const opened = new Map<string, { written: string; channel: Promise<Channel> }>();

/** Gives the same object until the channel's own settings are edited, and nothing if the config lacks it. */
export async function openChannel({ channels }: Config, name: string): Promise<Channel | undefined> {
  if (!Object.hasOwn(channels, name)) return undefined;
  const settings = channels[name]!;
  const written = JSON.stringify(settings);
  if (opened.get(name)?.written !== written) {
    for (const [key, value] of Object.entries(settings)) {
      if (/(token|secret|key)$/i.test(key) && typeof value === "string") guardSecrets(value);
    }
    opened.set(name, { written, channel: createAdapter(settings).then((adapter) => ({ name, settings, adapter })) });
  }
  return opened.get(name)!.channel;
}

/** An error in words that may be stored and shown. */
export const explain = (error: unknown): string => cleanText(scrub(describeFetchError(error)).slice(0, 500));

import { z } from "zod";
import { discord } from "./discord.ts";
import { feishu } from "./feishu.ts";
import { qq } from "./qq.ts";
import { slack } from "./slack.ts";
import { telegram } from "./telegram.ts";
import { wechat } from "./wechat.ts";

const channel = z.discriminatedUnion("platform", [telegram, discord, slack, feishu, qq, wechat]);

export type ChannelConfig = z.output<typeof channel>;
export type Platform = ChannelConfig["platform"];
export type ConfigOf<P extends Platform> = Extract<ChannelConfig, { platform: P }>;

type Written<C> = C extends { platform: infer P } ? Omit<C, "platform"> & { platform?: P } : never;

/** A channel that is named after its platform need not say which that is. */
export const channels = z
  .record(
    z.string().regex(/^[a-zA-Z][\w-]{0,63}$/, "Use up to 64 letters, digits, _ or -, and a letter first"),
    z.custom<Written<z.input<typeof channel>>>((value) => typeof value === "object" && !!value, "Expected an object"),
  )
  .transform((all): unknown =>
    Object.fromEntries(Object.entries(all).map(([name, written]) => [name, { platform: name, ...written }])),
  )
  .pipe(z.record(z.string(), channel))
  .prefault({});

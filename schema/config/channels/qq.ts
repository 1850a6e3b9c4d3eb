import { z } from "zod";
import { baseUrl } from "./base-url.ts";
import { channelSettings } from "./common.ts";

export const qq = z.strictObject({
  platform: z.literal("qq"),
  appId: z.union([z.string().min(1), z.int().transform(String)]),
  appSecret: z.string().min(1),
  apiRoot: baseUrl("https://api.sgroup.qq.com"),
  tokenUrl: baseUrl("https://bots.qq.com/app/getAppAccessToken"),
  mode: z.enum(["socket", "webhook"]).default("socket"),
  ...channelSettings,
});

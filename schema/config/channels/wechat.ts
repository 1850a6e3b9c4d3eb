import { z } from "zod";
import { baseUrl } from "./base-url.ts";
import { channelSettings } from "./common.ts";

export const wechatRoot = "https://ilinkai.weixin.qq.com";

export const wechat = z.strictObject({
  platform: z.literal("wechat"),
  token: z.string({ error: 'Expected the token that "perdure channels wechat-login" prints' }).min(1),
  apiRoot: baseUrl(wechatRoot),
  cdnRoot: baseUrl("https://novac2c.cdn.weixin.qq.com/c2c"),
  sendEveryMs: z.int().min(0).max(10_000).default(1000),
  ...channelSettings,
});

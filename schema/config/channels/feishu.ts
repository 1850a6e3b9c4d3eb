import { z } from "zod";
import { baseUrl } from "./base-url.ts";
import { channelSettings } from "./common.ts";

export const feishu = z
  .strictObject({
    platform: z.literal("feishu"),
    // The library opens no socket for any other id, and does not say so.
    appId: z.string().regex(/^cli_[\da-f]{16}$/i, "Expected cli_ and 16 hexadecimal digits"),
    appSecret: z.string().min(1),
    apiRoot: baseUrl("https://open.feishu.cn"),
    mode: z.enum(["socket", "webhook"]).default("socket"),
    encryptKey: z.string().min(1).optional(),
    verificationToken: z.string().min(1).optional(),
    ...channelSettings,
  })
  .refine(({ mode, encryptKey }) => mode === "socket" || encryptKey, {
    path: ["encryptKey"],
    error: "A webhook needs the Encrypt Key, as Feishu signs nothing without one",
  })
  .refine(({ mode, verificationToken }) => mode === "socket" || verificationToken, {
    path: ["verificationToken"],
    error: "A webhook needs the Verification Token",
  });

import { z } from "zod";
import { baseUrl } from "./base-url.ts";
import { channelSettings } from "./common.ts";

export const slack = z
  .strictObject({
    platform: z.literal("slack"),
    token: z.string().min(1),
    apiRoot: baseUrl("https://slack.com/api"),
    mode: z.enum(["socket", "webhook"]).default("socket"),
    appToken: z.string().min(1).optional(),
    signingSecret: z.string().min(1).optional(),
    ...channelSettings,
  })
  .refine(({ mode, appToken }) => mode !== "socket" || appToken, {
    path: ["appToken"],
    error: "A socket needs the app-level token",
  })
  .refine(({ mode, signingSecret }) => mode !== "webhook" || signingSecret, {
    path: ["signingSecret"],
    error: "A webhook needs the signing secret",
  });

import { z } from "zod";
import { durationUpTo, httpUrl, risk } from "./fields.ts";

const timeout = durationUpTo("24h");
const texts = z.record(z.string(), z.string()).default({});

const common = {
  description: z.string().optional(),
  /** Whether the server's own hints may lower the risk of its tools. */
  trusted: z.boolean().default(false),
  /** By the server's own name for the tool. */
  risks: z.record(z.string(), risk).default({}),
  timeout: timeout.prefault("5m"),
  connectTimeout: timeout.prefault("30s"),
};

export const localServer = z.strictObject({
  type: z.literal("stdio").default("stdio"),
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  env: texts,
  cwd: z.string().optional(),
  ...common,
});

export const remoteServer = z.strictObject({
  type: z.enum(["http", "sse"]).default("http"),
  url: httpUrl.refine((url) => !URL.parse(url)?.password, "Put credentials in headers"),
  headers: z.record(z.string().regex(/^[\w-]+$/), z.string().regex(/^[\t -~]*$/, "Use printable ASCII")).default({}),
  oauth: z
    .strictObject({ issuer: httpUrl, clientId: z.string(), clientSecret: z.string(), scope: z.string().optional() })
    .optional(),
  ...common,
});

/** Chosen by `url`, so that a fault is reported by its field and not as a failed union. */
const server = z.custom<z.input<typeof localServer> | z.input<typeof remoteServer>>().transform((value, context) => {
  const parsed = ("url" in Object(value) ? remoteServer : localServer).safeParse(value);
  for (const issue of parsed.error?.issues ?? []) context.addIssue({ ...issue });
  return parsed.data ?? z.NEVER;
});
export type McpServerConfig = z.output<typeof server>;

const serverName = z
  .string()
  .regex(/^(?=.{1,32}$)[a-z\d]+([_-][a-z\d]+)*$/i, "Use up to 32 letters and digits, with single _ or - between them");

export const mcpServers = z.record(serverName, server).default({});

import { z } from "zod";
import { count, httpUrl } from "./fields.ts";

const host = z
  .string()
  .toLowerCase()
  .regex(
    /^(localhost|(\*\.)?[a-z\d-]+(\.[a-z\d-]+)+)(:[1-9]\d{0,4})?$/,
    'Expected a host such as "github.com", "*.npmjs.org" or "127.0.0.1:3000"',
  )
  .refine((entry) => !/^\*\.[^.]+\.?$/.test(entry), "A wildcard must be followed by at least two labels")
  .refine((entry) => !/(localhost|\.\d+)$/.test(entry), "An address or localhost needs its port");

export const sandboxConfig = z
  .strictObject({
    enabled: z.boolean().default(true),
    allowedHosts: z.array(host).default([]),
    readPaths: z.array(z.string().startsWith("/", "Expected an absolute path")).default([]),
    env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()).default({}),
    maxOutputBytes: count.default(2 ** 31),
    condaChannel: httpUrl.optional(),
    npmRegistry: httpUrl.optional(),
  })
  .prefault({});
export type SandboxConfig = z.output<typeof sandboxConfig>;

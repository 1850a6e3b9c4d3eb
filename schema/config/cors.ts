import { z } from "zod";

const origin = z
  .string()
  .refine(
    (text) => !text.includes("*") && URL.parse(text)?.origin === text,
    'Expected an origin such as "https://example.com", in lower case, with no path and no wildcard',
  );

export const cors = z.strictObject({ origins: z.array(origin).default([]) }).prefault({});

import { z } from "zod";

const finding = z.object({
  subject: z.string().describe("What was checked, such as `postgres` or `model openai/gpt-5.5`."),
  status: z.enum(["ok", "warning", "failed"]),
  message: z.string(),
  fix: z.string().nullable().describe("What to do about a warning or a failure."),
});
export type Finding = z.infer<typeof finding>;

export const diagnosis = z
  .object({ ok: z.boolean().describe("False when any check failed."), findings: z.array(finding) })
  .meta({ id: "Diagnosis" });
export type Diagnosis = z.infer<typeof diagnosis>;

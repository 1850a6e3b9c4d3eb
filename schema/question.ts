import { z } from "zod";

/** The input of `ask_user`. */
export const question = z
  .object({
    question: z.string().trim().min(1).max(4000),
    choices: z.array(z.string().min(1).max(500)).min(1).max(20).optional(),
    multiple: z.boolean().optional().describe("Several choices may be picked"),
    freeText: z.boolean().optional().describe("false: accept only the choices"),
  })
  .refine(({ choices, freeText }) => choices !== undefined || freeText !== false, "freeText: false needs choices");
export type Question = z.infer<typeof question>;

/** The answers that a question accepts. */
export function answerTo({ choices = [], multiple, freeText = true }: Question): z.ZodType<string | string[]> {
  const one = freeText ? z.string().max(100_000).regex(/\S/, "Must not be empty") : z.enum(choices);
  if (!multiple) return one;
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(one).min(1).max(21));
}

/** The input of `exit_plan_mode`. */
export const plan = z.object({ plan: z.string().trim().min(1).max(100_000).describe("In Markdown") });

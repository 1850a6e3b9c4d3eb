import { z } from "zod";

export const skillName = z
  .string()
  .regex(
    /^[\p{L}\d][\p{L}\p{M}\d_.:-]{0,63}$/u,
    "Use up to 64 letters, digits or _ . : -, with a letter or digit first",
  );

export const skill = z
  .object({
    name: z.string(),
    description: z.string(),
    source: z.enum(["workspace", "installed", "config", "catalogue"]),
    modelInvocable: z.boolean(),
    userInvocable: z.boolean().describe("Whether a message that starts with /name calls it."),
    error: z.string().nullable().describe("Why the skill cannot be loaded."),
  })
  .meta({ id: "Skill" });
export type Skill = z.infer<typeof skill>;

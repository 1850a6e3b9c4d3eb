import { z } from "zod";
import { defineBuiltIn } from "./define.ts";

export const currentTime = defineBuiltIn({
  name: "current_time",
  description: "Gives the current date and time in UTC.",
  input: z.object({}),
  risk: "read",
  execute: () => new Date().toISOString(),
});

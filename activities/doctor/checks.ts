import type { Check } from "./check.ts";

/** The checks that need a good config. They run side by side, and are reported in this order. */
export const checks: Record<string, Check> = {
  // One line for each subject, such as `sandbox: checkSandbox`.
};

import type { ResolvedModel } from "../routing/models.ts";

/** Their chat templates put the opening tag in the prompt, so that the model writes only the closer. */
const known = /deepseek-r1|qwq|qwen3[\w.:-]*thinking/i;

export const startsInReasoning = ({ name, settings }: ResolvedModel): boolean =>
  settings.startsInReasoning ?? known.test(name);

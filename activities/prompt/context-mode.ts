import type { AgentConfig } from "../../schema/config.ts";
import type { ContextMode } from "../../schema/config/context.ts";
import type { ResolvedModel } from "../routing/models.ts";

export const contextModeOf = (agent: AgentConfig, model: ResolvedModel | undefined): ContextMode =>
  (["minimal", "light"] as const).find((mode) => [agent.contextMode, model?.settings.contextMode].includes(mode)) ??
  "full";

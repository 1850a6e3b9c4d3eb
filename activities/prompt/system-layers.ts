import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { AgentConfig, Config } from "../../schema/config.ts";
import { promptFiles } from "../memory/prompt-files.ts";
import { instructed } from "../profiles/equip.ts";
import type { Installation } from "../workspace/guarded-paths.ts";
import type { SystemLayers } from "./prompt-input.ts";

/** The stable layers of a turn's prompts. */
export async function systemLayers(
  installation: Installation,
  config: Config,
  state: TurnState,
  agent: AgentConfig,
): Promise<SystemLayers> {
  const files = await promptFiles(installation, state.workspace);
  return {
    runtime: instructed(config, { ...state, options: null }, agent).instructions ?? "",
    files: files.map(({ path, text }) => `<workspace_file path="${path}">\n${text}\n</workspace_file>`).join("\n\n"),
    instructions: state.options?.instructions ?? "",
  };
}

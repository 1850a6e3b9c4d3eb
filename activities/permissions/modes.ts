import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { Config } from "../../schema/config.ts";
import { type PermissionMode, permissionMode } from "../../schema/config/permissions.ts";
import { findAgent } from "../routing/models.ts";

/** The session's mode, held to the cap of the agent that answers. The config may have changed since it was chosen. */
export function modeOf(config: Config, state: Pick<TurnState, "agent" | "permissionMode">): PermissionMode {
  const cap = findAgent(config, state.agent)?.maxPermissionMode;
  return permissionMode.options.find((mode) => mode === cap || mode === state.permissionMode)!;
}

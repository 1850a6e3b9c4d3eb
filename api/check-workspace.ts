import { bindableFolder } from "../activities/workspace/workspace.ts";
import { Refusal } from "../schema/refusal.ts";
import type { WorkspaceChoice } from "../schema/workspace.ts";
import type { Call } from "./route.ts";

/** Refuses a folder that the caller may not bind, and gives the choice with the folder's real path. */
export function checkWorkspace({ caller, home }: Call, choice?: WorkspaceChoice): WorkspaceChoice | undefined {
  if (typeof choice !== "object" || !("folder" in choice)) return choice;
  if (!caller.admin) throw new Refusal(403, "forbidden", "workspace.folder: Only the admin key can bind a folder.");
  return { folder: bindableFolder(home, choice.folder) };
}

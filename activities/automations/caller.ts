import type { Backend } from "../../infra/backend.ts";
import type { AutomationRow } from "../../infra/stores/automations.ts";
import { turnState } from "../../infra/stores/turn-state.ts";
import type { RunSettings } from "../../schema/automation.ts";
import type { ToolContext } from "../../schema/config.ts";
import { modeOf } from "../permissions/modes.ts";
import { isWithin, settingsOfSession } from "./settings.ts";

/** What the calling turn may do. Automations are private, so a session that others read cannot touch them. */
export async function callerSettings({ db: { sql }, config }: Backend, context: ToolContext): Promise<RunSettings> {
  const { sessionId, userId } = context;
  const [[state], settings, own] = await Promise.all([
    turnState(sql, context),
    settingsOfSession(sql, sessionId),
    sql`select from sessions where id = ${sessionId} and user_id = ${userId} and specialists is null
      and not exists (select from session_members where session_id = ${sessionId} and user_id <> ${userId})`,
  ]);
  if (!state || own.length === 0) throw new Error("Automations can be managed only in a user's own, unshared session.");
  return { ...settings, agent: state.agent, permissionMode: modeOf(config.current, state) };
}

/** Or an agent could have its words run with permissions that it lacks. */
export function requireWithin(automation: AutomationRow, caller: RunSettings, { sessionId }: ToolContext): void {
  if (isWithin(automation.settings, caller) && (automation.session === "fresh" || automation.sessionId === sessionId)) {
    return;
  }
  throw new Error("This automation runs in another session or with other permissions. The user must do this by API.");
}

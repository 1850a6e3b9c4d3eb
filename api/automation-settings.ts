import { completed, settingsOfSession } from "../activities/automations/settings.ts";
import { vetSettings } from "../activities/permissions/session-settings.ts";
import type { Sql } from "../infra/postgres/connect.ts";
import type { AutomationRow } from "../infra/stores/automations.ts";
import { requireOwner } from "../infra/stores/sessions.ts";
import { automationFields, type AutomationFields, type RunSettings } from "../schema/automation.ts";
import { Refusal } from "../schema/refusal.ts";
import type { NewSessionFields } from "../schema/session.ts";
import { checkChoices } from "./check-choices.ts";
import { checkWorkspace } from "./check-workspace.ts";
import type { Call } from "./route.ts";

/** The automation's own fields, and those of the sessions that it makes. */
export function splitFields(body: AutomationFields & NewSessionFields) {
  const { own = [], ofSession = [] } = Object.groupBy(Object.entries(body), ([name]) =>
    name in automationFields.shape ? "own" : "ofSession",
  );
  return {
    own: Object.fromEntries(own) as AutomationFields,
    ofSession: Object.fromEntries(ofSession) as NewSessionFields,
  };
}

/** By the rules for a session's settings. */
function vetted(call: Call, fields: NewSessionFields, before: RunSettings = {}): RunSettings {
  checkChoices(call, fields);
  const current = { setByAdmin: {}, ...completed(before) };
  const workspace = checkWorkspace(call, fields.workspace) ?? before.workspace;
  return { ...before, ...vetSettings(call.config.current, call.caller, fields, current), workspace };
}

function refuseSettings(fields: NewSessionFields, sessionId: string): void {
  const [name] = Object.keys(fields);
  if (!name) return;
  const message = `${name}: The runs continue the session "${sessionId}", so change this on the session.`;
  throw new Refusal(400, "invalid_request", message);
}

export async function firstSettings(
  call: Call,
  { session, sessionId }: { session?: string; sessionId?: string },
  fields: NewSessionFields,
): Promise<RunSettings> {
  if (!sessionId) return vetted(call, fields);
  if (session === "fresh") throw new Refusal(400, "invalid_request", 'session: With sessionId it is "continuing".');
  await requireOwner(call.db.sql, call.caller.userId, sessionId);
  await call.db.sql`select refuse_task_session(${sessionId})`;
  refuseSettings(fields, sessionId);
  return { ...(await settingsOfSession(call.db.sql, sessionId)) };
}

export async function changedSettings(
  call: Call,
  sql: Sql,
  { settings, sessionId }: AutomationRow,
  fields: NewSessionFields,
): Promise<RunSettings> {
  if (Object.keys(fields).length === 0) return settings;
  if (sessionId && (await settingsOfSession(sql, sessionId))) refuseSettings(fields, sessionId);
  return vetted(call, fields, settings);
}

// What a run may do. It is copied from a session, and never comes to more than that session has.
import { isDeepStrictEqual } from "node:util";
import type { Sql } from "../../infra/postgres/connect.ts";
import type { RunSettings } from "../../schema/automation.ts";
import { permissionMode, reviewer } from "../../schema/config/permissions.ts";

/** As for a fork, what was granted to the one session is left out, and its limits are kept. */
export async function settingsOfSession(sql: Sql, sessionId: string): Promise<RunSettings | undefined> {
  const [row] = await sql<RunSettings[]>`
    select agent, model, locale, permission_mode, profile, context, memory, is_public,
      case reviewer when 'full_access' then 'user' else reviewer end as reviewer,
      set_by_admin::jsonb - case set_by_admin ->> 'reviewer' when 'full_access' then 'reviewer' else '' end as set_by_admin,
      (select case when folder is null then to_json(name) else json_build_object('folder', folder) end
        from workspaces where id = s.workspace_id) as workspace,
      array(select key from jsonb_each_text(remembered) where value = 'denied') as denied
    from sessions s where id = ${sessionId}`;
  return row;
}

/** With the defaults of a new session. */
export const completed = (settings: RunSettings) => ({
  agent: "main",
  model: null,
  permissionMode: "normal" as const,
  reviewer: "user" as const,
  context: {},
  workspace: "default",
  denied: [],
  isPublic: false,
  ...settings,
});

/** The settings, with the stricter mode and reviewer of the two, the denials of both, and the context of `limit`. Public if either is. */
export function heldTo(settings: RunSettings, limit: RunSettings): RunSettings {
  const [a, b] = [completed(settings), completed(limit)];
  return {
    ...settings,
    permissionMode: permissionMode.options.find((mode) => mode === a.permissionMode || mode === b.permissionMode),
    reviewer: reviewer.options.find((each) => each === a.reviewer || each === b.reviewer),
    context: b.context,
    isPublic: a.isPublic || b.isPublic,
    denied: [...new Set([...a.denied, ...b.denied])],
  };
}

/** Whether runs with these settings have nothing that `limit` lacks, denials aside. */
export function isWithin(settings: RunSettings, limit: RunSettings): boolean {
  const [own, held, other] = [completed(settings), heldTo(settings, limit), completed(limit)];
  return (
    own.permissionMode === held.permissionMode &&
    own.reviewer === held.reviewer &&
    own.isPublic === held.isPublic &&
    (["agent", "context", "workspace"] as const).every((name) => isDeepStrictEqual(own[name], other[name]))
  );
}

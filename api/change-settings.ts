import { auditSettings, vetSettings } from "../activities/permissions/session-settings.ts";
import { transaction } from "../infra/postgres/db.ts";
import { getSession, updateSession } from "../infra/stores/sessions.ts";
import type { Session, SessionFields } from "../schema/session.ts";
import type { Call } from "./route.ts";

/** Vets and stores under the session's lock, so that a user's change cannot overtake an admin's. */
export const changeSettings = ({ db, config, caller }: Call, id: string, fields: SessionFields): Promise<Session> =>
  transaction(db, async ({ sql }) => {
    await sql`select from sessions where id = ${id} and user_id = ${caller.userId} for no key update`;
    const vetted = vetSettings(config.current, caller, fields, await getSession(sql, caller, id));
    const updated = await updateSession(sql, caller.userId, id, vetted);
    await Promise.all(auditSettings(sql, id, caller, fields));
    return updated;
  });

/** Refuses a turn by another agent than the one that an admin chose for the session. */
export async function checkTurnAgent({ db, config, caller }: Call, id: string, agent?: string): Promise<void> {
  if (agent !== undefined) vetSettings(config.current, caller, { agent }, await getSession(db.sql, caller, id));
}

import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { auditSetting } from "../../infra/stores/audit.ts";
import type { Config } from "../../schema/config.ts";
import { permissionMode, reviewer } from "../../schema/config/permissions.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Session, SessionFields } from "../../schema/session.ts";
import { modeOf } from "./modes.ts";

type Caller = { userId: string; admin: boolean };
type Current = Pick<Session, "agent" | "permissionMode" | "setByAdmin">;

const fresh: Current = { agent: "main", permissionMode: "normal", setByAdmin: {} };

const forbidden = (message: string) => new Refusal(403, "forbidden", message);

const exceeds = <Value>(order: Value[], value: Value | undefined, limit: Value | undefined) =>
  value !== undefined && limit !== undefined && order.indexOf(value) > order.indexOf(limit);

function holdUserTo(set: Session["setByAdmin"], fields: SessionFields): void {
  if (fields.agent !== undefined && set.agent !== undefined && fields.agent !== set.agent) {
    throw forbidden(`agent: An admin chose "${set.agent}" for this session, and only the admin key can change that.`);
  }
  if (exceeds(permissionMode.options, fields.permissionMode, set.permissionMode)) {
    throw forbidden(`permissionMode: An admin has limited this session to "${set.permissionMode}".`);
  }
  if (exceeds(reviewer.options, fields.reviewer, set.reviewer ?? "auto_review")) {
    throw forbidden(`reviewer: Only the admin key can give this session "${fields.reviewer}".`);
  }
}

/** Refuses settings that go beyond what the config or an admin allows, and gives the fields to store. */
export function vetSettings<Fields extends SessionFields>(
  config: Config,
  { admin }: Caller,
  fields: Fields,
  current?: Current,
): Fields & Pick<Current, "permissionMode" | "setByAdmin"> {
  const before = current ?? fresh;
  const agent = fields.agent ?? before.agent;
  const chosen = fields.permissionMode ?? before.permissionMode;
  const mode = modeOf(config, { agent, permissionMode: chosen });
  if (fields.permissionMode && mode !== chosen) {
    throw forbidden(`permissionMode: The agent "${agent}" allows at most "${mode}" (maxPermissionMode).`);
  }
  if (!admin) holdUserTo(before.setByAdmin, fields);

  const { agent: setAgent, permissionMode: setMode, reviewer: setReviewer } = admin ? fields : ({} as SessionFields);
  // Full access is granted to this agent in this mode, and must not carry over to others.
  const granted = setReviewer === "full_access";
  const setByAdmin = {
    ...before.setByAdmin,
    ...((setAgent ?? granted) && { agent }),
    ...((setMode ?? granted) && { permissionMode: mode }),
    ...(setReviewer && { reviewer: setReviewer }),
  };
  return { ...fields, permissionMode: mode, setByAdmin };
}

export const auditSettings = (sql: Sql, sessionId: string, caller: Caller, fields: SessionFields): Query[] =>
  (["permissionMode", "reviewer", "planMode"] as const).flatMap((name) =>
    fields[name] === undefined ? [] : [auditSetting(sql, sessionId, caller, name, String(fields[name]))],
  );

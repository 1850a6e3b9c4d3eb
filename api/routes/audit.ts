import { listAudit } from "../../infra/stores/audit.ts";
import { auditEntry } from "../../schema/audit.ts";
import { id, page, pageQuery, userId } from "../../schema/common.ts";
import { route } from "../route.ts";

const filters = pageQuery.extend({ sessionId: id.optional(), turnId: id.optional() });

export const auditRoutes = [
  route({
    method: "get",
    path: "/v1/audit",
    summary: "List the permission decisions in the user's sessions, oldest first",
    query: filters,
    returns: page(auditEntry),
    handle: ({ db, caller, query }) => listAudit(db.sql, caller, query),
  }),
  route({
    method: "get",
    path: "/v1/admin/audit",
    summary: "List every user's permission decisions, also those of deleted sessions",
    admin: true,
    query: filters.extend({ userId: userId.optional() }),
    returns: page(auditEntry),
    handle: ({ db, query }) => listAudit(db.sql, "everyone", query),
  }),
];

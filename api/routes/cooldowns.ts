import { z } from "zod";
import { clearCooldowns, listCooldowns } from "../../infra/stores/model-health.ts";
import { page, pageQuery } from "../../schema/common.ts";
import { modelRef } from "../../schema/config.ts";
import { hintFor } from "../../schema/failure.ts";
import { cooldown } from "../../schema/usage.ts";
import { route } from "../route.ts";

export const cooldownRoutes = [
  route({
    method: "get",
    path: "/v1/admin/cooldowns",
    summary: "List the models that are cooling down or whose circuit breaker is open",
    admin: true,
    query: pageQuery,
    returns: page(cooldown),
    async handle({ db, query }) {
      const { items, nextCursor } = await listCooldowns(db.sql, query);
      return { items: items.map((item) => ({ ...item, hint: hintFor(item.reason) })), nextCursor };
    },
  }),
  route({
    method: "delete",
    path: "/v1/admin/cooldowns",
    summary: "Clear one model's cooldown and breaker, or all, and wake the turns that wait for a model",
    admin: true,
    query: z.strictObject({ model: modelRef.optional() }),
    returns: z.object({ cleared: z.array(z.string()) }),
    handle: async ({ db, query }) => ({ cleared: await clearCooldowns(db.sql, query.model) }),
  }),
];

import { z } from "zod";
import { getDelivery, listDeliveries, replay } from "../../infra/stores/outbox.ts";
import { byId, id, page, pageQuery } from "../../schema/common.ts";
import { delivery, deliveryStatus } from "../../schema/delivery.ts";
import { route } from "../route.ts";

export const deliveryRoutes = [
  route({
    method: "get",
    path: "/v1/deliveries",
    summary: "List the outbox, newest first",
    query: pageQuery.extend({ status: deliveryStatus.optional(), destinationId: id.optional() }),
    returns: page(delivery),
    handle: ({ db, caller, query }) => listDeliveries(db.sql, caller.userId, query),
  }),
  route({
    method: "get",
    path: "/v1/deliveries/{id}",
    summary: "Read a delivery",
    params: byId,
    returns: delivery,
    handle: ({ db, caller, params }) => getDelivery(db.sql, caller.userId, params.id),
  }),
  route({
    method: "post",
    path: "/v1/deliveries/replay",
    summary: "Send all failed deliveries again",
    body: z.strictObject({ destinationId: id.optional() }),
    status: 202,
    returns: z.object({ replayed: z.int() }),
    async handle({ db: { sql }, caller, body }) {
      const failed = sql`status = 'failed' and destination_id = coalesce(${body.destinationId ?? null}, destination_id)`;
      return { replayed: await replay(sql, caller.userId, failed) };
    },
  }),
  route({
    method: "post",
    path: "/v1/deliveries/{id}/replay",
    summary: "Send a delivery again now, with a fresh series of retries",
    params: byId,
    status: 202,
    returns: delivery,
    async handle({ db: { sql }, caller, params }) {
      await replay(sql, caller.userId, sql`id = ${params.id}`);
      return getDelivery(sql, caller.userId, params.id);
    },
  }),
];

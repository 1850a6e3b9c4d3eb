import { reconcileRows } from "../../infra/reconcile-rows.ts";
import { backgroundOptions, ensureRunning, type Services } from "../../infra/temporal/start-background.ts";
import type { DeliveryRef } from "../../schema/background.ts";

/** Starts the workflow of a new delivery, and of one whose attempt is overdue because its workflow is gone. */
export function reconcileOutbox(services: Services): () => Promise<void> {
  const { sql } = services.db;
  return reconcileRows<{ id: string; userId: string; round: number }>(sql, "outbox", async (row) => {
    const { id, userId, round, lease } = row;
    const ref: DeliveryRef = { deliveryId: id, round };
    await ensureRunning(services, "delivery", backgroundOptions(services, userId, `delivery/${id}/${round}`, ref));
    await sql`update outbox set check_at = now() + interval '1 minute' where id = ${id} and check_at::text = ${lease}`;
  });
}

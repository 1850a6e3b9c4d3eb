import { reconcileRows } from "../../infra/reconciler/rows.ts";
import { backgroundOptions, ensureRunning, type Services } from "../../infra/temporal/start-background.ts";
import type { DeliveryRef } from "../../schema/background.ts";

/** Starts the workflow of a new delivery, and of one whose attempt is overdue because its workflow is gone. */
export function reconcileOutbox(services: Services): () => Promise<void> {
  const { sql } = services.db;
  return reconcileRows<{ id: string; userId: string; round: number }>(sql, "outbox", async (row) => {
    const { id, userId, round, lease } = row;
    // A chat's messages must keep their order, so whoever works on that chat sends them.
    const forChat = await sql`update outbox o set check_at = null from destinations d
      where o.id = ${id} and d.id = o.destination_id and d.kind = 'channel'`;
    if (forChat.count > 0) return;
    const ref: DeliveryRef = { deliveryId: id, round };
    const options = backgroundOptions(services, userId, `delivery/${id}/${round}`, ref);
    // A share of their own, or a backlog of them would queue ahead of the same user's batches and automations.
    const priority = { ...options.priority, fairnessKey: `deliveries/${userId}`.slice(0, 64) };
    await ensureRunning(services, "delivery", { ...options, priority });
    await sql`update outbox set check_at = now() + interval '1 minute' where id = ${id} and check_at::text = ${lease}`;
  });
}

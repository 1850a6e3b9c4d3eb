import { setTimeout as sleep } from "node:timers/promises";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import type { Channel } from "./create-adapter.ts";
import { isBecause } from "./transmit.ts";

const lookEveryMs = 2000;
const webhookCheckMs = 60_000;

/** Asks the channel's holder to sign in again. */
export const doubtCredentials = (sql: Sql, { name }: Channel): Query =>
  sql`update channel_states set doubted = true where name = ${name}`;

/** Throws once the platform refuses the credentials. A webhook has no connection that would break, so it is checked unasked. */
export async function watchCredentials(sql: Sql, { name, adapter }: Channel, signal: AbortSignal): Promise<never> {
  for (let checkedAt = Date.now(); ;) {
    await sleep(lookEveryMs, undefined, { signal });
    const doubts =
      await sql`update channel_states set doubted = false where name = ${name} and doubted returning 1`.catch(() => []);
    if (doubts.length === 0 && (adapter.listen || Date.now() - checkedAt < webhookCheckMs)) continue;
    checkedAt = Date.now();
    await adapter.identify().catch((error: unknown) => {
      if (isBecause(error, "unauthorized")) throw error;
    });
  }
}

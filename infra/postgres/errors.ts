import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../schema/refusal.ts";

const codeOf = (error: unknown) => String((error as { code?: unknown } | undefined)?.code);

// The driver's and the socket's codes, then the SQLSTATE classes for a lost connection, a lack of
// resources, a shutdown, a read-only standby, an idle transaction and a deadlock.
const passing =
  /^(CONNECT_TIMEOUT|CONNECTION_(CLOSED|DESTROYED)|QUE\w+_TIMEOUT|E(CONN\w+|PIPE|TIMEDOUT|\w+UNREACH|NOTFOUND|AI_AGAIN)|08...|53...|57P0.|25006|25P03|40P01)$/;

/** Whether Postgres could not take the query now, but may later. The query may have committed. */
export const isUnavailable = (error: unknown): boolean => passing.test(codeOf(error));

/** Whether the SQL function `fence` rolled the transaction back. */
export const isFenced = (error: unknown): boolean => codeOf(error) === "PDFEN";

/** Turns what the SQL function `refuse` raised into a Refusal, and leaves other errors as they are. */
export function asRefusal(error: unknown): unknown {
  const status = /^PD(\d{3})$/.exec(codeOf(error))?.[1];
  if (!status) return error;
  const { hint, message } = error as { hint: string; message: string };
  return new Refusal(Number(status) as Refusal["status"], hint, message);
}

/** Repeats an idempotent transaction until Postgres is back, so that an outage loses no finished work. */
export async function patiently<T>(transaction: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await transaction();
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      await sleep(250, undefined, { signal });
    }
  }
}

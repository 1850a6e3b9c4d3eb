import { Webhook } from "standardwebhooks";
import { AddressRefused, guardedRequest } from "../../infra/net/guarded-fetch.ts";
import { describeFetchError } from "../../infra/net/read-body.ts";
import type { Outgoing } from "../../infra/stores/outbox.ts";
import type { Config } from "../../schema/config.ts";

export interface Failure {
  error: string;
  /** No retry can succeed. */
  final?: boolean;
  /** The wait that the receiver asked for. */
  notBeforeMs?: number;
}

const gone = 410;

/** Posts a Standard Webhook, and gives nothing if it arrived. A redirect is a failure, and no answer's body is read. */
export async function sendWebhook(event: Outgoing, { web, delivery }: Config): Promise<Failure | undefined> {
  const { id, type, data, createdAt, address, secret } = event;
  const body = JSON.stringify({ type, timestamp: createdAt, data });
  const now = new Date();
  const headers = {
    "content-type": "application/json",
    "user-agent": "Perdure",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(secret!).sign(id, now, body),
  };
  const signal = AbortSignal.timeout(delivery.timeout);
  try {
    const response = await guardedRequest(new URL(address), { method: "POST", headers, body, signal }, web);
    await response.body?.cancel();
    if (response.ok) return undefined;
    return {
      error: `The receiver answered with the status ${response.status}.`,
      final: response.status === gone,
      notBeforeMs: 1000 * Number(response.headers.get("retry-after")) || 0,
    };
  } catch (error) {
    if (signal.aborted) return { error: `The receiver did not answer in ${delivery.timeout} ms (delivery.timeout).` };
    return { error: describeFetchError(error), final: error instanceof AddressRefused };
  }
}

import { Webhook } from "standardwebhooks";
import { AddressRefused, guardedRequest } from "../../infra/net/guarded-fetch.ts";
import { describeFetchError } from "../../infra/net/read-body.ts";
import type { Sender } from "./attempt.ts";

const gone = 410;

/** Posts an event as a Standard Webhook. A redirect is a failure, and the answer's body is never read. */
export const send: Sender = async ({ id, type, data, createdAt, address, secret }, { web, delivery }) => {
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
};

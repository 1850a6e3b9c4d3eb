import { createDecipheriv, createHash, hash } from "node:crypto";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import type { Adapter, Listener } from "../adapter.ts";
import { connectionLife } from "../connection-life.ts";
import { badSignature, isSigned } from "../signature.ts";
import { clientOptions, loadSdk, logger } from "./api.ts";
import { type Lookups, parseEvent } from "./parse.ts";

type Callback = { type?: string; token?: string; challenge?: string; header?: object; event?: object };

function decrypt(body: Buffer, encryptKey: string): Callback {
  const sealed = Buffer.from((JSON.parse(body.toString()) as { encrypt: string }).encrypt, "base64");
  const cipher = createDecipheriv("aes-256-cbc", hash("sha256", encryptKey, "buffer"), sealed.subarray(0, 16));
  return JSON.parse(Buffer.concat([cipher.update(sealed.subarray(16)), cipher.final()]).toString()) as Callback;
}

/** Feishu does not sign its check of the address. Every way to fail it gives the same answer. */
function challengeIn(body: Buffer, { encryptKey, verificationToken }: ConfigOf<"feishu">) {
  try {
    const { type, token, challenge }: Callback = body.length <= 1024 ? decrypt(body, encryptKey!) : {};
    return type === "url_verification" && isSigned(token, verificationToken!) ? challenge : undefined;
  } catch {
    return undefined;
  }
}

/** The library's own check signs the body as it would serialise it again, and passes anything if there is no key. */
export const feishuWebhook =
  (config: ConfigOf<"feishu">, lookups: Lookups): Adapter["webhook"] =>
  async ({ headers, body }) => {
    const given = headers.get("x-lark-signature");
    const unsigned = given === null ? challengeIn(body, config) : undefined;
    if (unsigned) return { events: [], answer: { challenge: unsigned } };
    const lead = `${headers.get("x-lark-request-timestamp")}${headers.get("x-lark-request-nonce")}${config.encryptKey}`;
    if (!isSigned(given, createHash("sha256").update(lead).update(body).digest("hex"))) throw badSignature();
    const { challenge, header, event } = decrypt(body, config.encryptKey!);
    return { events: await parseEvent({ ...header, ...event }, lookups), answer: { challenge } };
  };

export async function listenToSocket(config: ConfigOf<"feishu">, lookups: Lookups, listener: Listener) {
  const { EventDispatcher, WSClient } = await loadSdk();
  // A look-up for one event must not let the next overtake it.
  let parsed: Promise<unknown> = Promise.resolve();
  // The library acknowledges when this resolves, and asks for the event again if it throws.
  async function take(fields: unknown) {
    const parsing = parsed.then(() => parseEvent(fields, lookups));
    parsed = parsing.catch(() => {});
    await listener.commit(await parsing);
  }
  const eventDispatcher = new EventDispatcher({ logger }).register({
    "im.message.receive_v1": take,
    "card.action.trigger": take,
  });
  const life = connectionLife(listener.signal);
  const socket = new WSClient({
    ...clientOptions(config),
    handshakeTimeoutMs: 15_000,
    wsConfig: { pingTimeout: 30 },
    onReady: () => listener.connected(),
    onReconnecting: life.end,
    onError: life.fail,
  });
  socket.start({ eventDispatcher }).catch(life.fail);
  try {
    await life.over;
  } finally {
    socket.close({ force: true });
  }
}

import { createPrivateKey, sign, verify } from "node:crypto";
import { z } from "zod";
import type { Adapter } from "../adapter.ts";
import { badSignature } from "../signature.ts";
import { parseDispatch } from "./parse.ts";

/** The answer is signed with the key that signs events. With these characters alone, it can never pass for one. */
const addressCheck = z.object({
  op: z.literal(13),
  d: z.object({ plain_token: z.string().regex(/^[\w-]{1,128}$/), event_ts: z.string().regex(/^\d{1,16}$/) }),
});

function addressCheckIn(body: Buffer) {
  try {
    return body.length <= 512 ? addressCheck.parse(JSON.parse(body.toString())).d : undefined;
  } catch {
    return undefined;
  }
}

const pkcs8Ed25519 = Buffer.from("302e020100300506032b657004220420", "hex");

export function qqWebhook(appSecret: string): Adapter["webhook"] {
  // The seed is the secret, repeated to 32 bytes.
  const key = createPrivateKey({
    key: Buffer.concat([pkcs8Ed25519, Buffer.alloc(32, appSecret)]),
    format: "der",
    type: "pkcs8",
  });
  return async ({ headers, body }) => {
    const given = headers.get("x-signature-ed25519");
    const signed = Buffer.concat([Buffer.from(headers.get("x-signature-timestamp") ?? ""), body]);
    if (given !== null && !verify(null, signed, key, Buffer.from(given, "hex"))) throw badSignature();
    // QQ's check of the address may come unsigned.
    const check = addressCheckIn(body);
    if (check) {
      const signature = sign(null, Buffer.from(check.event_ts + check.plain_token), key).toString("hex");
      return { events: [], answer: { plain_token: check.plain_token, signature } };
    }
    if (given === null) throw badSignature();
    return { events: parseDispatch(JSON.parse(body.toString())), answer: { op: 12, d: 0 } };
  };
}

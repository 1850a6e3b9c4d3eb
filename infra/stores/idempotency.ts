import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { Refusal } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import { type Db, transaction } from "../postgres/db.ts";
import { ensureUser } from "./keys.ts";

interface Request {
  userId: string;
  key: string;
  /** What must be the same in a repeat. */
  identity: string;
  /** Set when the answer holds a secret, which is then stored encrypted under this value. */
  sealedWith?: string;
}

/** Does the work and stores its answer in one transaction, or gives back the answer that the key already has. */
export function once<Answer>(db: Db, request: Request, work: (db: Db) => Promise<Answer>): Promise<Answer> {
  const { userId, key, sealedWith } = request;
  const fingerprint = hash("sha256", request.identity, "buffer");
  return transaction(db, async (tx) => {
    // The insert waits for a concurrent first request, and the select then sees its answer.
    const [, , [stored]] = await tx.sql.batch([
      ensureUser(tx.sql, userId),
      tx.sql`insert into idempotency_keys (user_id, key, fingerprint) values (${userId}, ${key}, ${fingerprint})
        on conflict do nothing`,
      tx.sql<{ fingerprint: Buffer; answer: Buffer | null }[]>`
        select fingerprint, answer from idempotency_keys where user_id = ${userId} and key = ${key}`,
    ]);
    if (stored?.answer) {
      if (!stored.fingerprint.equals(fingerprint)) throw conflict();
      return JSON.parse(String(sealedWith ? unseal(stored.answer, sealedWith) : stored.answer)) as Answer;
    }
    const answer = await work(tx);
    const bytes = Buffer.from(JSON.stringify(answer ?? null));
    await tx.sql`update idempotency_keys set answer = ${sealedWith ? seal(bytes, sealedWith) : bytes}
      where user_id = ${userId} and key = ${key}`;
    return answer;
  });
}

/** Stores an answer for `once` inside the work's own batch, which fails if the key is taken. `answer` selects it. */
export const keepAnswer = (sql: Sql, { userId, key, identity }: Request, answer: Query): Query => sql`
  insert into idempotency_keys (user_id, key, fingerprint, answer)
  values (${userId}, ${key}, ${hash("sha256", identity, "buffer")}, convert_to(to_json((${answer}))::text, 'utf8'))`;

const conflict = () =>
  new Refusal(409, "idempotency_conflict", "This Idempotency-Key was already used for a different request.");

const cipherKey = (secret: string) => hash("sha256", `seal:${secret}`, "buffer");

function seal(plain: Buffer, secret: string): Buffer {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", cipherKey(secret), nonce);
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

function unseal(sealed: Buffer, secret: string): Buffer {
  const cipher = createDecipheriv("aes-256-gcm", cipherKey(secret), sealed.subarray(0, 12));
  cipher.setAuthTag(sealed.subarray(-16));
  try {
    return Buffer.concat([cipher.update(sealed.subarray(12, -16)), cipher.final()]);
  } catch {
    throw conflict();
  }
}

import { readFile } from "node:fs/promises";
import { parseObject } from "../../providers/errors/evidence.ts";

/** Well beyond the few minutes before expiry at which Codex renews. */
const marginMs = 3_600_000;
/** By sign-in: settles once all who have come so far are through. */
const queues = new Map<string, Promise<unknown>>();

async function mayRenew(authFile: string): Promise<boolean> {
  const stored = parseObject(await readFile(authFile, "utf8").catch(() => ""));
  const [, claims = ""] = String((stored?.tokens as { access_token?: string } | undefined)?.access_token).split(".");
  const expiry = Number(parseObject(Buffer.from(claims, "base64url").toString())?.exp) * 1000;
  return !(expiry > Date.now() + marginMs);
}

/**
 * Codex renews an expiring sign-in just before it asks the model, and a refresh token is good for one use. So near the
 * expiry, engines get to their request one at a time, and each finds what the last one stored.
 */
export async function renewingInTurn<T>(authFile: string | undefined, signal: AbortSignal, work: () => Promise<T>) {
  if (!authFile || !(await mayRenew(authFile))) return work();
  const before = queues.get(authFile);
  const [ready, through] = [Promise.withResolvers<unknown>(), Promise.withResolvers<void>()];
  queues.set(
    authFile,
    Promise.resolve(before).then(() => through.promise),
  );
  void Promise.resolve(before).then(ready.resolve);
  signal.addEventListener("abort", ready.resolve);
  try {
    if (!signal.aborted) await ready.promise;
    signal.throwIfAborted();
    return await work();
  } finally {
    signal.removeEventListener("abort", ready.resolve);
    through.resolve();
  }
}

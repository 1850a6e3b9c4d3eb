import { LRUCache } from "lru-cache";

/** A token bucket for each user, which holds a minute's requests. Says whether one more may go ahead. */
export function createRateLimit(): (userId: string, perMinute: number, now?: number) => boolean {
  const buckets = new LRUCache<string, { tokens: number; at: number }>({ max: 100_000 });
  return (userId, perMinute, now = Date.now()) => {
    const last = buckets.get(userId) ?? { tokens: perMinute, at: now };
    const tokens = Math.min(perMinute, last.tokens + ((now - last.at) * perMinute) / 60_000);
    buckets.set(userId, { tokens: tokens >= 1 ? tokens - 1 : tokens, at: now });
    return tokens >= 1;
  };
}

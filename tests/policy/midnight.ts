import { setTimeout as sleep } from "node:timers/promises";

const dayMs = 86_400_000;

/** A daily budget starts anew at midnight UTC, so a test of one does not begin in the minute before. */
export async function clearOfMidnight() {
  const left = dayMs - (Date.now() % dayMs);
  if (left < 60_000) await sleep(left + 100);
}

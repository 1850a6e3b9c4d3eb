import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type postgres from "postgres";
import { coalesce } from "../repeat.ts";

/** The session's log has grown. */
export const eventsTopic = (sessionId: string): string => `e${sessionId}`;
/** One of the session's turns was steered, cancelled or ended. */
export const turnsTopic = (sessionId: string): string => `t${sessionId}`;

const channel = "perdure";
// A payload must stay under 8,000 bytes.
const topicsPerNotify = 150;
const notifyGapMs = 5;
const soonMs = 50;
const slowPollMs = 3000;

/** Tells waiters in every process to look at the rows again. A lost wake-up costs one slow poll and no data. */
export interface Wakeups {
  /** Call after the commit. */
  publish(topic: string): void;
  /** The same within 50 ms, so that a run of quick steps costs its readers one query and not four a step. */
  publishSoon(topic: string): void;
  /** Arm a watch before reading the rows, or a change made during the read waits for the slow poll. */
  watch(topic: string, signal?: AbortSignal): Watch;
}

export interface Watch extends Disposable {
  /** Resolves when the topic was published since the last call, at the slow poll, or when the signal aborts. */
  changed(): Promise<void>;
}

export async function listenForWakeups(sql: postgres.Sql): Promise<Wakeups> {
  const origin = randomUUID();
  const watchers = new Map<string, Set<() => void>>();
  const outgoing = new Set<string>();
  const deferred = new Set<string>();
  const wake = (topic: string) => watchers.get(topic)?.forEach((watcher) => watcher());

  // NOTIFY takes a global lock at commit, so it is sent apart from the writes, and for many at once.
  const send = coalesce(async () => {
    const topics = [...outgoing];
    outgoing.clear();
    for (let from = 0; from < topics.length; from += topicsPerNotify) {
      await sql.notify(channel, [origin, ...topics.slice(from, from + topicsPerNotify)].join(" ")).catch(() => {});
    }
    await sleep(notifyGapMs);
  });

  await sql.listen(
    channel,
    (payload) => {
      const [sender, ...topics] = payload.split(" ");
      if (sender !== origin) topics.forEach(wake);
    },
    () => watchers.keys().forEach(wake),
  );

  function publish(topic: string): void {
    deferred.delete(topic);
    wake(topic);
    outgoing.add(topic);
    send();
  }

  return {
    publish,
    publishSoon(topic) {
      if (deferred.size === 0) setTimeout(() => deferred.forEach(publish), soonMs);
      deferred.add(topic);
    },
    watch(topic, signal) {
      let next = Promise.withResolvers<void>();
      const watcher = () => next.resolve();
      const poll = setInterval(watcher, slowPollMs).unref();
      const others = watchers.get(topic) ?? new Set();
      watchers.set(topic, others.add(watcher));
      signal?.addEventListener("abort", watcher);
      return {
        async changed() {
          if (!signal?.aborted) await next.promise;
          next = Promise.withResolvers();
          poll.refresh();
        },
        [Symbol.dispose]() {
          clearInterval(poll);
          signal?.removeEventListener("abort", watcher);
          others.delete(watcher);
          if (others.size === 0) watchers.delete(topic);
        },
      };
    },
  };
}

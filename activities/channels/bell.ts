import type { Wakeups } from "../../infra/postgres/wakeups.ts";

/** Wakes one waiter. A ring that nobody waits for is kept for the next wait. */
export class Bell {
  #next = Promise.withResolvers<void>();

  readonly ring = (): void => this.#next.resolve();

  async wait(atMostMs: number): Promise<void> {
    using _timer = setTimeout(this.ring, atMostMs);
    await this.#next.promise;
    this.#next = Promise.withResolvers();
  }
}

/** Rings the bell whenever the topic is published, until disposed. */
export function listenFor(wakeups: Wakeups, topic: string, bell: Bell): Disposable {
  const over = new AbortController();
  void (async () => {
    using watch = wakeups.watch(topic, over.signal);
    for (await watch.changed(); !over.signal.aborted; await watch.changed()) bell.ring();
  })();
  return { [Symbol.dispose]: () => over.abort(null) };
}

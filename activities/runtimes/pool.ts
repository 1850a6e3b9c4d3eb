import { EventEmitter, once } from "node:events";
import { Engine } from "./engine.ts";

/** Bounds a worker's engines, and keeps those that wait for their tools' results. */
export class EnginePool {
  #open = 0;
  /** By turn. The one that has waited longest is first. */
  readonly #parked = new Map<string, { engine: Engine; timer: NodeJS.Timeout }>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  /** A new engine, once there is room. One that only waits makes way, because its turn can start another. */
  async open(max: number, signal: AbortSignal): Promise<Engine> {
    while (this.#open >= max) {
      const [oldest] = this.#parked.keys();
      if (oldest) this.take(oldest)!.close();
      else await once(this.#changes, "change", { signal }).catch(() => signal.throwIfAborted());
    }
    const engine = new Engine();
    this.#open++;
    engine.signal.addEventListener("abort", () => {
      this.#open--;
      this.#changes.emit("change");
    });
    return engine;
  }

  park(turnId: string, engine: Engine, ms: number): void {
    this.take(turnId)?.close();
    this.#parked.set(turnId, { engine, timer: setTimeout(() => this.take(turnId)?.close(), ms).unref() });
    this.#changes.emit("change");
  }

  take(turnId: string): Engine | undefined {
    const parked = this.#parked.get(turnId);
    this.#parked.delete(turnId);
    clearTimeout(parked?.timer);
    return parked?.engine;
  }
}

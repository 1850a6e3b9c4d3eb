const quickMs = 100;

/** Remembers which tools were quick of late. A quick read can run as a local activity, which saves a round trip. */
export class ToolPace {
  readonly #recentMs = new Map<string, number>();

  /** A slow call is forgotten by halves. */
  record(name: string, ms: number): void {
    this.#recentMs.set(name, Math.max(ms, (this.#recentMs.get(name) ?? 0) / 2));
  }

  isQuick(name: string): boolean {
    return (this.#recentMs.get(name) ?? Infinity) < quickMs;
  }
}

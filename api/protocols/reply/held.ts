import type { Entry } from "./transcript.ts";

/** What a client already has of the turn that it asks to go on with. */
export class Held {
  readonly calls = new Set<string>();
  readonly results = new Set<string>();
  readonly #chars = { "text.delta": 0, "reasoning.delta": 0 };

  constructor(entries: readonly Entry[] = [], reasoning = "") {
    this.#chars["reasoning.delta"] = reasoning.length;
    for (const entry of entries.slice(entries.findLastIndex(({ role }) => role === "user") + 1)) {
      if (entry.role === "tool") this.results.add(entry.callId);
      if (entry.role !== "assistant") continue;
      this.#chars["text.delta"] += entry.text.length;
      for (const { callId } of entry.calls) this.calls.add(callId);
    }
  }

  /** The part of a delta that is new to the client. Call it once for each, in order. */
  fresh({ type, text }: { type: "text.delta" | "reasoning.delta"; text: string }): string {
    const skipped = Math.min(this.#chars[type], text.length);
    this.#chars[type] -= skipped;
    return text.slice(skipped);
  }
}

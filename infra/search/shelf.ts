import type { Source } from "../../schema/context.ts";
import { traits } from "./terms.ts";

export interface ShelfRow {
  ordinal: number;
  /** The item's id or, for history, its message's. */
  origin: string;
  source: Source;
  sessionId: string | null;
  thread: string | null;
  at: number;
  expiresAt: number | null;
  /** Null when the item is gone or inactive. */
  terms: Uint8Array | null;
}

/** A run of one thread's items without a long pause. */
export interface Sitting {
  thread: string | null;
}

export interface Entry extends Omit<ShelfRow, "terms" | "thread"> {
  /** Its place among the shelf's entries, and that of its terms among the shelf's. */
  slot: number;
  start: number;
  length: number;
  asks: boolean;
  timed: boolean;
  sitting: Sitting;
  previous: Entry | undefined;
  next: Entry | undefined;
}

const pauseMs = 30 * 60_000;
const bytesPerEntry = 320;

/** One shelf's terms in one array. Scanning it takes a few milliseconds a million, and keeping it current is trivial. */
export class Shelf {
  readonly entries = new Map<number, Entry>();
  terms = new Int32Array(256);
  slots = 0;
  #used = 0;
  #wasted = 0;
  readonly #lastOf = new Map<string | null, Entry | undefined>();

  get bytes(): number {
    return this.terms.byteLength + this.entries.size * bytesPerEntry;
  }

  /** Mostly the space of items that are gone or were replaced, so better read anew. */
  get worn(): boolean {
    return this.#wasted > 10_000 + this.#used / 2;
  }

  apply({ terms, ordinal, origin, source, sessionId, thread, at, expiresAt }: ShelfRow): void {
    const old = this.entries.get(ordinal);
    if (old) {
      this.#wasted += old.length + 1;
      this.terms.fill(0, old.start, old.start + old.length);
      if (terms && old.at === at && old.sitting.thread === thread) {
        return this.#store(Object.assign(old, { source, sessionId, expiresAt }), terms);
      }
      this.#unlink(old);
    }
    if (!terms) return;
    const last = this.#lastOf.get(thread);
    const previous = last && Math.abs(at - last.at) <= pauseMs ? last : undefined;
    const sitting = previous?.sitting ?? { thread };
    const slot = this.slots++;
    // oxfmt-ignore
    const entry: Entry = { ordinal, origin, source, sessionId, at, expiresAt, slot, start: 0, length: 0, asks: false, timed: false, sitting, previous, next: undefined };
    if (previous) previous.next = entry;
    if (thread !== null) this.#lastOf.set(thread, entry);
    this.entries.set(ordinal, entry);
    this.#store(entry, terms);
  }

  #unlink(entry: Entry): void {
    const { previous, next, sitting } = entry;
    if (previous) previous.next = next;
    if (next) next.previous = previous;
    if (this.#lastOf.get(sitting.thread) === entry) this.#lastOf.set(sitting.thread, previous);
    this.entries.delete(entry.ordinal);
  }

  #store(entry: Entry, packed: Uint8Array): void {
    const terms = packed.subarray(4);
    entry.asks = (packed[0]! & traits.asks) !== 0;
    entry.timed = (packed[0]! & traits.timed) !== 0;
    entry.start = this.#used;
    entry.length = terms.length / 4;
    this.#used += entry.length;
    if (this.#used > this.terms.length) {
      const grown = new Int32Array(Math.ceil(this.#used * 1.5));
      grown.set(this.terms);
      this.terms = grown;
    }
    new Uint8Array(this.terms.buffer).set(terms, entry.start * 4);
  }
}

import type { Source } from "../../schema/context.ts";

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

export type Entry = Omit<ShelfRow, "terms" | "at">;

const pauseMs = 30 * 60_000;
const bytesPerEntry = 280;

/**
 * One shelf's terms in one array, which is quick to scan and simple to keep current. An item has a slot, and what
 * ranking reads of it is in a column, because following pointers took most of a search's time. Slot 0 means none.
 */
export class Shelf {
  terms = new Int32Array(256);
  readonly entries: (Entry | undefined)[] = [undefined];
  readonly starts = [0];
  readonly lengths = [0];
  readonly traits = [0];
  readonly times = [0];
  /** A sitting is a run of one thread's items without a long pause. It is known by its first slot. */
  readonly sittings = [0];
  readonly previous = [0];
  readonly next = [0];
  #used = 0;
  #wasted = 0;
  readonly #slots = new Map<number, number>();
  readonly #lastOf = new Map<string | null, number>();

  get bytes(): number {
    return this.terms.byteLength + this.entries.length * bytesPerEntry;
  }

  /** Mostly the space of items that are gone or were replaced, so better read anew. */
  get worn(): boolean {
    return this.#wasted > 10_000 + this.#used / 2;
  }

  find(ordinal: number): Entry | undefined {
    return this.entries[this.#slots.get(ordinal) ?? 0];
  }

  apply({ terms, ordinal, origin, source, sessionId, thread, at, expiresAt }: ShelfRow): void {
    let slot = this.#slots.get(ordinal);
    if (slot) {
      this.#wasted += this.lengths[slot]! + 1;
      this.terms.fill(0, this.starts[slot], this.starts[slot]! + this.lengths[slot]!);
      if (!terms) this.#remove(slot);
    }
    if (!terms) return;
    slot ??= this.#add(ordinal, thread, at);
    // The thread's own string, where there is one, so that a thread's items share it.
    const shared = this.entries[this.previous[slot]!]?.thread ?? thread;
    this.entries[slot] = { ordinal, origin, source, sessionId, thread: shared, expiresAt };
    this.times[slot] = at;
    this.#store(slot, terms);
  }

  #add(ordinal: number, thread: string | null, at: number): number {
    const slot = this.entries.length;
    const last = this.#lastOf.get(thread) ?? 0;
    const previous = last && Math.abs(at - this.times[last]!) <= pauseMs ? last : 0;
    this.previous.push(previous);
    this.next.push(0);
    this.sittings.push(previous ? this.sittings[previous]! : slot);
    if (previous) this.next[previous] = slot;
    if (thread !== null) this.#lastOf.set(thread, slot);
    this.#slots.set(ordinal, slot);
    return slot;
  }

  #remove(slot: number): void {
    const [previous, next, { ordinal, thread }] = [this.previous[slot]!, this.next[slot]!, this.entries[slot]!];
    if (previous) this.next[previous] = next;
    if (next) this.previous[next] = previous;
    if (this.#lastOf.get(thread) === slot) this.#lastOf.set(thread, previous);
    this.entries[slot] = undefined;
    this.#slots.delete(ordinal);
  }

  #store(slot: number, packed: Uint8Array): void {
    const start = this.#used;
    this.traits[slot] = packed[0]!;
    this.starts[slot] = start;
    this.lengths[slot] = (packed.length >> 2) - 1;
    this.#used += this.lengths[slot];
    if (this.#used > this.terms.length) {
      const grown = new Int32Array(Math.ceil(this.#used * 1.25));
      grown.set(this.terms);
      this.terms = grown;
    }
    new Uint8Array(this.terms.buffer).set(packed.subarray(4), start * 4);
  }
}

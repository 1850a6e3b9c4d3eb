import { randomInt } from "node:crypto";
import { Context } from "@temporalio/activity";
import { isFenced } from "../infra/postgres/errors.ts";
import type { Superseded, Waiting } from "../schema/workflow.ts";
import { heartbeats, internalFailure } from "./activity-context.ts";

export interface Attempt {
  /** Of two attempts at the same work, the one with the higher claim may write. */
  claim: number;
  /** Aborts when the worker shuts down, and not when Temporal merely gives up on the attempt: its claim decides that. */
  shutdown: AbortSignal;
  /** Set for work that began before Temporal had answered its workflow's start. */
  starting?: Promise<unknown>;
}

/** After this, an activity that comes late finds the outcome in the journal. */
const keepUnclaimedMs = 10_000;

/** The calls of one kind that this process is running, such as those to a model or a tool. A `Ref` holds only ids. */
export class LongRunning<Ref extends object, Outcome> {
  readonly #runs = new Map<string, { outcome: Promise<Outcome>; shutdown: AbortController }>();
  readonly #keyOf: (ref: Ref) => string;
  readonly #work: (ref: Ref, attempt: Attempt) => Promise<Outcome>;

  constructor(keyOf: (ref: Ref) => string, work: (ref: Ref, attempt: Attempt) => Promise<Outcome>) {
    this.#keyOf = keyOf;
    this.#work = work;
  }

  get size(): number {
    return this.#runs.size;
  }

  #join(ref: Ref, claim: number, starting?: Promise<unknown>) {
    const key = this.#keyOf(ref);
    if (!this.#runs.has(key)) {
      const shutdown = new AbortController();
      this.#runs.set(key, { shutdown, outcome: this.#work(ref, { claim, shutdown: shutdown.signal, starting }) });
    }
    const run = this.#runs.get(key)!;
    return { ...run, forget: () => this.#runs.get(key) === run && this.#runs.delete(key) };
  }

  /** Begins the work of an activity that is on its way. Its claim is below that of any activity. Never rejects. */
  async beginEarly(ref: Ref, starting?: Promise<unknown>): Promise<Outcome | undefined> {
    const { outcome, forget } = this.#join(ref, randomInt(1, 2 ** 31), starting);
    const result = await outcome.catch(() => undefined);
    // A wait may be over, and its signal gone, by the time that the activity comes. So that one reads the journal.
    if ((result as Partial<Waiting> | undefined)?.wait) forget();
    else setTimeout(forget, keepUnclaimedMs).unref();
    return result;
  }

  /**
   * Heartbeats, and keeps errors' text, which may quote content, out of the history. Work that is under way here,
   * begun early or by an attempt that Temporal gave up on, is waited for and not begun again.
   */
  readonly activity = async (ref: Ref): Promise<Outcome | Superseded> => {
    const context = Context.current();
    using _heartbeats = heartbeats();
    const { outcome, shutdown, forget } = this.#join(ref, context.info.currentAttemptScheduledTimestampMs);
    context.cancellationSignal.addEventListener("abort", () => {
      if (context.cancellationDetails?.workerShutdown) shutdown.abort();
    });
    try {
      return await outcome;
    } catch (error) {
      if (isFenced(error)) return { kind: "superseded" };
      throw internalFailure(error, ref);
    } finally {
      forget();
    }
  };
}

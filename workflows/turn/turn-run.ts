import {
  CancellationScope,
  condition,
  defineQuery,
  defineSignal,
  setHandler,
  upsertSearchAttributes,
} from "@temporalio/workflow";
import {
  type Ended,
  messageSignals,
  type SignalPayload,
  type TurnInput,
  type TurnRef,
  type Wait,
} from "../../schema/workflow.ts";
import { searchAttributes } from "../../temporal.config.ts";
import { bookkeeping } from "../activities.ts";

/** One run of a turn's workflow: where it stands, and the signals that it has heard. Handlers only record. */
export class TurnRun {
  readonly ref: TurnRef;
  step: number;
  model: string;
  /** When the step first failed, for as long as it has no answer. */
  stalledSince: number | undefined;
  /** What the status query reports. */
  doing = "starting";
  /** A signal has come since the rows were last read. */
  woken = false;
  #wait: Wait | undefined;
  #operatorMessages: number;
  readonly #requests: (() => Promise<unknown>)[] = [];

  constructor({ sessionId, turnId, model, step = 1, operatorMessages = 0, stalledSince }: TurnInput) {
    this.ref = { sessionId, turnId };
    this.step = step;
    this.model = model;
    this.stalledSince = stalledSince;
    this.#operatorMessages = operatorMessages;

    const wake = () => void (this.woken = true);
    const cancel = () => void this.#requests.push(() => bookkeeping.cancelTurn(this.ref));
    for (const mode of messageSignals) {
      setHandler(defineSignal<[SignalPayload]>(mode), (payload) => {
        const text = typeof payload === "string" ? payload : payload?.text;
        if (typeof text !== "string" || text.trim() === "") return wake();
        const number = ++this.#operatorMessages;
        this.#requests.push(() => bookkeeping.admitSignal({ ...this.ref, text, mode, number }));
      });
    }
    setHandler(defineSignal("cancel"), cancel);
    setHandler(defineSignal("approval"), wake);
    setHandler(defineSignal("wake"), wake);
    setHandler(defineQuery("status"), () => ({
      ...this.ref,
      step: this.step,
      doing: this.doing,
      waitingFor: this.#wait?.waitingFor ?? null,
      until: this.#wait ? new Date(this.#wait.until).toISOString() : null,
    }));
    CancellationScope.current().cancelRequested.catch(cancel);
  }

  /** Carries out what signals ask for beside the loop, and leaves none undone when the loop ends. */
  async whileServingOperators<T>(loop: () => Promise<T>): Promise<T> {
    let over = false;
    const looping = loop().finally(() => (over = true));
    looping.catch(() => {});
    for (;;) {
      await condition(() => over || this.#requests.length > 0);
      const request = this.#requests.shift();
      if (!request) return looping;
      await request();
      this.woken = true;
    }
  }

  /** Holds no worker until a signal comes or the wait is over. */
  async park(wait: Wait): Promise<void> {
    const mark = (value: string | null) =>
      upsertSearchAttributes([{ key: { name: searchAttributes.waitingFor, type: "KEYWORD" }, value }]);
    if (!this.woken) {
      this.doing = "waiting";
      this.#wait = wait;
      mark(wait.waitingFor);
      await condition(() => this.woken, Math.max(wait.until - Date.now(), 50), { summary: `wait: ${wait.waitingFor}` });
      this.#wait = undefined;
      mark(null);
    }
    this.woken = false;
  }

  async fail(reason: string, message: string): Promise<Ended> {
    return (await bookkeeping.failTurn({ ...this.ref, reason, message })) as Ended;
  }

  giveUp(): Promise<Ended> {
    return this.fail("worker_lost", `No worker saw "${this.doing}" through. The workers' logs have the cause.`);
  }

  carriedOver(): TurnInput {
    const { model, step, stalledSince } = this;
    return { ...this.ref, model, step, stalledSince, operatorMessages: this.#operatorMessages };
  }
}

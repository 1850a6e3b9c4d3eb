import type { Responses } from "openai/resources";
import type { ModelEvent } from "./provider.ts";

type Item = Responses.ResponseOutputItem;
type Progress = { item?: Item; streamed?: boolean; arguments?: string; done?: boolean };

/** The output items of one response. Their ids may change from event to event, so they are known by their index. */
export class OutputItems {
  readonly #items = new Map<number, Progress>();
  #encrypted = false;
  /** False once a call has ended without being completed. */
  whole = true;

  add(index: number | undefined, item: Item): void {
    this.#items.set(index ?? this.#items.size, { item });
  }

  /** llama.cpp gives no index, and closes all of its items at the end, in order. */
  at(index: number | undefined, type?: Item["type"]): Progress {
    const key =
      index ??
      (type ? [...this.#items].find(([, { done, item }]) => !done && item?.type === type)?.[0] : undefined) ??
      this.#items.size - 1;
    if (!this.#items.has(key)) this.#items.set(key, {});
    return this.#items.get(key)!;
  }

  /** What the item holds that its deltas did not bring. Ids are kept only for the sake of encrypted reasoning. */
  *close(progress: Progress, item: Item): Generator<ModelEvent> {
    progress.done = true;
    if (item.type === "reasoning") {
      const { id, summary, encrypted_content } = item;
      const delta = [...(summary ?? []), ...(item.content ?? [])].map(({ text }) => text).join("\n\n");
      if (!progress.streamed && delta) yield { type: "reasoning", delta };
      if (!encrypted_content) return;
      this.#encrypted = true;
      yield { type: "signature", of: "reasoning", signature: JSON.stringify({ id, summary, encrypted_content }) };
    } else if (item.type === "message") {
      const delta = (item.content ?? []).map((each) => (each.type === "refusal" ? each.refusal : each.text)).join("");
      if (!progress.streamed && delta) yield { type: "text", delta };
      if (this.#encrypted)
        yield { type: "signature", of: "text", signature: JSON.stringify({ id: item.id, phase: item.phase }) };
    } else if (item.type === "function_call") {
      if (item.status === "incomplete" || item.status === "in_progress") this.whole = false;
      yield {
        type: "tool_call",
        vendorId: item.call_id,
        name: item.name,
        arguments: item.arguments || (progress.arguments ?? ""),
        signature: this.#encrypted ? JSON.stringify({ id: item.id }) : undefined,
      };
    }
  }

  /** Some gateways announce no item, and give them all in the last event. */
  *closeRest(output: Item[]): Generator<ModelEvent> {
    if (this.#items.size === 0) output.forEach((item, index) => this.add(index, item));
    for (const progress of this.#items.values())
      if (progress.item && !progress.done) yield* this.close(progress, progress.item);
  }
}

import type { Reply } from "../../../infra/stores/replies.ts";
import type { Failure } from "../../route.ts";
import type { Ask, Ending, ReplyEvent } from "../reply/follow-reply.ts";
import type { Projection } from "../reply/stream-reply.ts";
import { failureOf } from "./errors.ts";
import { hitLimit } from "./read-reply.ts";

const kinds = {
  "text.delta": {
    prefix: "msg",
    events: { part: "response.content_part", text: "response.output_text" },
    fields: { content_index: 0, logprobs: [] },
    part: (text: string) => ({ type: "output_text", text, annotations: [], logprobs: [] }),
    item: (content: object[]) => ({ type: "message", role: "assistant", content }),
  },
  "reasoning.delta": {
    prefix: "rs",
    events: { part: "response.reasoning_summary_part", text: "response.reasoning_summary_text" },
    fields: { summary_index: 0 },
    part: (text: string) => ({ type: "summary_text", text }),
    item: (summary: object[]) => ({ type: "reasoning", summary }),
  },
};
type Kind = (typeof kinds)[keyof typeof kinds];

const usageOf = ({ usage: { input, output, cached, reasoning } }: Ending) => ({
  input_tokens: input,
  input_tokens_details: { cached_tokens: cached },
  output_tokens: output,
  output_tokens_details: { reasoning_tokens: reasoning },
  total_tokens: input + output,
});

/** A reply as a response. The same log gives the same numbered events, so a client can resume after any of them. */
export class ResponseObject implements Projection {
  readonly opening: string;
  failure: Failure | undefined;
  readonly #reply: Pick<Reply, "id" | "created" | "echo">;
  readonly #after: number;
  readonly #output: object[] = [];
  #state: object = { status: "in_progress" };
  #open: { kind: Kind; id: string; text: string; at: object } | undefined;
  #sequence = 0;
  #lastOutput = 0;
  #ranTool = false;

  constructor(reply: Pick<Reply, "id" | "created" | "echo">, after = -1) {
    this.#reply = reply;
    this.#after = after;
    const response = this.whole;
    this.opening = this.#emit("response.created", { response }) + this.#emit("response.in_progress", { response });
  }

  get whole(): object {
    const { id, created, echo } = this.#reply;
    const open = this.#open;
    const partial = open
      ? [{ id: open.id, status: "in_progress", ...open.kind.item([open.kind.part(open.text)]) }]
      : [];
    const head = { id: `resp_${id}`, object: "response", created_at: created, ...echo };
    return {
      ...head,
      output: [...this.#output, ...partial],
      error: null,
      incomplete_details: null,
      usage: null,
      ...this.#state,
    };
  }

  #emit(type: string, fields: object): string {
    const number = this.#sequence++;
    if (number <= this.#after) return "";
    return `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number: number, ...fields })}\n\n`;
  }

  #item(change: "added" | "done", item: object): string {
    const frame = this.#emit(`response.output_item.${change}`, { output_index: this.#output.length, item });
    if (change === "done") this.#output.push(item);
    return frame;
  }

  #write(kind: Kind, delta: string): string {
    let frames = "";
    if (this.#open?.kind !== kind) {
      frames = this.#close();
      const id = `${kind.prefix}_${this.#reply.id}_${this.#output.length}`;
      const at = { item_id: id, output_index: this.#output.length, ...kind.fields };
      this.#open = { kind, id, text: "", at };
      frames += this.#item("added", { id, status: "in_progress", ...kind.item([]) });
      frames += this.#emit(`${kind.events.part}.added`, { ...at, part: kind.part("") });
    }
    this.#open.text += delta;
    return frames + this.#emit(`${kind.events.text}.delta`, { ...this.#open.at, delta });
  }

  #close(status = "completed"): string {
    if (!this.#open) return "";
    const { kind, id, text, at } = this.#open;
    this.#open = undefined;
    return (
      this.#emit(`${kind.events.text}.done`, { ...at, text }) +
      this.#emit(`${kind.events.part}.done`, { ...at, part: kind.part(text) }) +
      this.#item("done", { id, status, ...kind.item([kind.part(text)]) })
    );
  }

  #call({ callId, name, input }: Ask): string {
    const closing = this.#close();
    const json = JSON.stringify(input);
    const item = { id: `fc_${this.#reply.id}_${this.#output.length}`, type: "function_call", call_id: callId, name };
    const at = { item_id: item.id, output_index: this.#output.length };
    return (
      closing +
      this.#item("added", { ...item, status: "in_progress", arguments: "" }) +
      this.#emit("response.function_call_arguments.delta", { ...at, delta: json }) +
      this.#emit("response.function_call_arguments.done", { ...at, name, arguments: json }) +
      this.#item("done", { ...item, status: "completed", arguments: json })
    );
  }

  #end(ending: Ending): string {
    this.failure = failureOf(ending, this.#ranTool);
    const error = this.failure && { code: this.failure.code, message: this.failure.message };
    // It takes no number of its own, because a resumed stream gives the next one to another event.
    if (ending.status === "cut") {
      const fields = { type: "error", sequence_number: this.#sequence - 1, ...error, param: null, error };
      return `event: error\ndata: ${JSON.stringify(fields)}\n\n`;
    }
    const [type, state] =
      ending.status === "cancelled"
        ? ["incomplete", { status: "cancelled" }]
        : error
          ? ["failed", { status: "failed", error }]
          : hitLimit(ending, this.#lastOutput, this.#reply.echo?.max_output_tokens)
            ? ["incomplete", { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }]
            : ["completed", { status: "completed" }];
    this.#state = { ...state, usage: usageOf(ending) };
    const closing = this.#close(type === "completed" ? "completed" : "incomplete");
    return closing + this.#emit(`response.${type}`, { response: this.whole });
  }

  project(event: ReplyEvent): string {
    if (event.type === "text.delta" || event.type === "reasoning.delta")
      return this.#write(kinds[event.type], event.text);
    if (event.type === "approval.requested") return this.#call(event);
    if (event.type === "reply.ended") return this.#end(event);
    if (event.type === "step.finished") this.#lastOutput = event.usage?.outputTokens ?? 0;
    if (event.type === "tool.started") this.#ranTool = true;
    return "";
  }
}

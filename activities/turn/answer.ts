import { randomBytes } from "node:crypto";
import type { StepWriter } from "../../infra/event-log/delta-writer.ts";
import { cleanText, streamCleaner } from "../../schema/clean.ts";
import { isObject } from "../../schema/is-object.ts";
import { type Part, type PartOf, textOf } from "../../schema/message.ts";
import { Normaliser } from "../output/normaliser.ts";
import { cutOff, readArguments } from "../output/read-arguments.ts";
import { type OfferedTool, salvagedArguments } from "../output/salvage.ts";
import type { ModelEvent } from "../providers/provider.ts";
import type { RequestedCall } from "../tools/plan-calls.ts";
import { trimRepeat } from "./trim-repeat.ts";

type Streamed = PartOf<"text" | "reasoning">;
type Finish = Extract<ModelEvent, { type: "finish" }>;

export interface Reading {
  /** The tools that the model was offered. */
  tools?: readonly OfferedTool[];
  /** The model's text begins inside a reasoning block. */
  startsInReasoning?: boolean;
  /** The answer should be a JSON value. */
  json?: boolean;
  /** An answer of whitespace alone will be turned down, so it is not shown. */
  refusesBlank?: boolean;
  /** Calls after the first are dropped. */
  oneCall?: boolean;
}

const callPart = (name: string): PartOf<"tool_call"> => ({
  type: "tool_call",
  callId: `call_${randomBytes(12).toString("hex")}`,
  name: cleanText(name.slice(0, 64)) || "unnamed",
  input: {},
});

/** Builds a step's message from a model's events, and shows its text as it comes. */
export class Answer {
  finish: Finish | undefined;
  /** Filled when the answer has finished. */
  readonly calls: RequestedCall[] = [];
  #parts: Part[] = [];
  #repeat: ReturnType<typeof trimRepeat>;
  readonly #structured: { part: PartOf<"tool_call">; text: string }[] = [];
  readonly #cleanReasoning = streamCleaner();
  readonly #normaliser: Normaliser;
  readonly #shown: string;
  readonly #refusesBlank: boolean;
  readonly #maxCalls: number;
  readonly #tools: readonly OfferedTool[];
  readonly #writer: Pick<StepWriter, "write">;

  /** `shown` is the text of this step's earlier attempts. */
  constructor(shown: string, writer: Pick<StepWriter, "write">, reading: Reading = {}) {
    const { tools = [], startsInReasoning, json, refusesBlank = false } = reading;
    this.#refusesBlank = refusesBlank;
    this.#maxCalls = reading.oneCall ? 1 : Infinity;
    this.#shown = shown;
    this.#repeat = trimRepeat(shown);
    this.#tools = tools;
    this.#writer = writer;
    this.#normaliser = new Normaliser(
      { show: (text) => this.#addText(this.#repeat.push(text)), retract: () => this.#dropText() },
      { holding: startsInReasoning, after: shown, json },
    );
  }

  add(event: ModelEvent): void {
    switch (event.type) {
      case "text":
        return this.#normaliser.push(event.delta);
      case "reasoning":
        // The server has parted reasoning from text, so no closer will come.
        if (event.delta) this.#normaliser.holding = false;
        // Stored as it came, because a signature covers it.
        this.#open("reasoning").text += event.delta;
        return this.#writer.write("reasoning.delta", this.#cleanReasoning(event.delta));
      case "signature":
        Object.assign(this.#open(event.of), { signature: event.signature, redacted: event.redacted });
        return;
      case "tool_call": {
        if (this.#structured.length >= this.#maxCalls) return;
        const part = { ...callPart(event.name), vendorId: event.vendorId, signature: event.signature };
        this.#parts.push(part);
        this.#structured.push({ part, text: event.arguments });
        return;
      }
      case "finish":
        return this.#finish(event);
    }
  }

  /** Call when the stream has ended without finishing, to show the text that was held back. */
  breakOff(): void {
    if (!this.finish) this.#normaliser.breakOff();
  }

  /** Call when the stream has gone quiet. */
  pause(): void {
    if (!this.finish) this.#normaliser.pause();
  }

  get text(): string {
    return this.#shown + textOf(this.#parts);
  }

  /** The parts to store. Reasoning stays first, as some providers require. */
  parts({ withCalls }: { withCalls: boolean }): Part[] {
    const parts = this.#parts.filter(({ type }) => withCalls || type !== "tool_call");
    if (this.#shown === "") return parts;
    const index = parts.findIndex(({ type }) => type !== "reasoning");
    const next = parts[index];
    if (next?.type === "text") return parts.with(index, { ...next, text: this.#shown + next.text });
    return parts.toSpliced(next ? index : parts.length, 0, { type: "text", text: this.#shown });
  }

  #finish(event: Finish): void {
    this.finish = event;
    const mayClose = event.reason === "stop";
    const salvage = this.#tools.length > 0 && this.#structured.length === 0;
    const salvaged = this.#normaliser.end({ salvage, mayClose });
    this.#addText(this.#repeat.end());
    for (const [index, { part, text }] of this.#structured.entries()) {
      const atLimit = event.reason === "length" && index === this.#structured.length - 1;
      const wasCut = atLimit || (!mayClose && text.trim() === "" && this.#takesArguments(part.name));
      const { input, fault } = wasCut ? cutOff : readArguments(text, { mayClose });
      this.calls.push({ part: Object.assign(part, { input }), fault });
    }
    for (const call of salvaged.slice(0, this.#maxCalls)) {
      const { input, fault } = salvagedArguments(call, this.#tools);
      const part = { ...callPart(call.name), input };
      this.#parts.push(part);
      this.calls.push({ part, fault });
    }
  }

  #takesArguments(name: string): boolean {
    const schema = this.#tools.find((tool) => tool.name === name)?.inputSchema;
    return !isObject(schema?.properties) || Object.keys(schema.properties).length > 0;
  }

  #addText(text: string): void {
    if (text === "") return;
    const hasCalls = this.#structured.length > 0 && this.finish?.reason !== "content_filter";
    if (this.finish && this.#refusesBlank && !hasCalls && (this.text + text).trim() === "") return;
    (this.finish ? this.#lastText() : this.#open("text")).text += text;
    this.#writer.write("text.delta", text);
  }

  #dropText(): void {
    this.#parts = this.#parts.filter(({ type }) => type !== "text");
    this.#repeat = trimRepeat(this.#shown);
  }

  /** Text that was held to the end belongs where the model wrote it, ahead of the calls. */
  #lastText(): Streamed {
    const last = this.#parts.findLast((part) => part.type === "text");
    if (last) return last;
    const part = { type: "text" as const, text: "" };
    this.#parts.splice(this.#parts.findLastIndex(({ type }) => type === "reasoning") + 1, 0, part);
    return part;
  }

  #open(type: Streamed["type"]): Streamed {
    const last = this.#parts.at(-1);
    if (last?.type === type && last.signature === undefined) return last;
    const part = { type, text: "" };
    this.#parts.push(part);
    return part;
  }
}

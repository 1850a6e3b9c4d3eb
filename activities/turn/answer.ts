import { randomBytes } from "node:crypto";
import type { StepWriter } from "../../infra/event-log/delta-writer.ts";
import { cleanJson, cleanText, streamCleaner } from "../../schema/clean.ts";
import { type Part, type PartOf, textOf } from "../../schema/message.ts";
import type { ModelEvent } from "../providers/provider.ts";
import type { RequestedCall } from "../tools/plan-calls.ts";
import { trimRepeat } from "./trim-repeat.ts";

type Streamed = PartOf<"text" | "reasoning">;

function parseArguments(text: string): { input: Record<string, unknown>; fault?: string } {
  try {
    const input = cleanJson(JSON.parse(text.trim() || "{}"));
    if (typeof input === "object" && input !== null && !Array.isArray(input)) return { input: { ...input } };
    return { input: {}, fault: "The arguments must be a JSON object." };
  } catch (error) {
    return { input: {}, fault: `The arguments are not valid JSON: ${cleanText((error as Error).message)}` };
  }
}

/** Builds a step's message from a model's events, and shows its text as it comes. */
export class Answer {
  finish: Extract<ModelEvent, { type: "finish" }> | undefined;
  readonly calls: RequestedCall[] = [];
  readonly #parts: Part[] = [];
  readonly #clean = { text: streamCleaner(), reasoning: streamCleaner() };
  readonly #shown: string;
  readonly #repeat: ReturnType<typeof trimRepeat>;
  readonly #writer: Pick<StepWriter, "write">;

  /** `shown` is the text of this step's earlier attempts. */
  constructor(shown: string, writer: Pick<StepWriter, "write">) {
    this.#shown = shown;
    this.#repeat = trimRepeat(shown);
    this.#writer = writer;
  }

  add(event: ModelEvent): void {
    switch (event.type) {
      case "text":
        return this.#addText(this.#repeat.push(this.#clean.text(event.delta)));
      case "reasoning":
        // Stored as it came, because a signature covers it.
        this.#open("reasoning").text += event.delta;
        return this.#writer.write("reasoning.delta", this.#clean.reasoning(event.delta));
      case "signature":
        Object.assign(this.#open(event.of), { signature: event.signature, redacted: event.redacted });
        return;
      case "tool_call": {
        const { input, fault } = parseArguments(event.arguments);
        const callId = `call_${randomBytes(12).toString("hex")}`;
        const name = cleanText(event.name.slice(0, 64)) || "unnamed";
        const part = {
          type: "tool_call",
          callId,
          vendorId: event.vendorId,
          name,
          input,
          signature: event.signature,
        } as const;
        this.#parts.push(part);
        this.calls.push({ part, fault });
        return;
      }
      case "finish":
        this.finish = event;
        this.#addText(this.#repeat.end());
        if (event.reason !== "length") return;
        if (this.calls.length > 0) this.calls.at(-1)!.fault = "The call was cut off at the model's output limit.";
    }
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

  #addText(text: string): void {
    if (text === "") return;
    this.#open("text").text += text;
    this.#writer.write("text.delta", text);
  }

  #open(type: Streamed["type"]): Streamed {
    const last = this.#parts.at(-1);
    if (last?.type === type && last.signature === undefined) return last;
    const part = { type, text: "" };
    this.#parts.push(part);
    return part;
  }
}

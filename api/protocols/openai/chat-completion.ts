import type { Reply } from "../../../infra/stores/replies.ts";
import type { Failure } from "../../route.ts";
import type { Ending, ReplyEvent } from "../reply/follow-reply.ts";
import { dataFrame, type Projection } from "../reply/stream-reply.ts";
import type { ChatBody } from "./chat-request.ts";
import { errorBody, failureOf } from "./errors.ts";
import { hitLimit } from "./read-reply.ts";

const usageOf = ({ usage: { input, output, cached, reasoning } }: Ending) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  prompt_tokens_details: { cached_tokens: cached },
  completion_tokens_details: { reasoning_tokens: reasoning },
});

/** A reply as a chat completion: in chunks as it goes, and whole at its end. */
export class ChatCompletion implements Projection {
  readonly opening: string;
  failure: Failure | undefined;
  whole: object = {};
  readonly #body: ChatBody;
  readonly #head: object;
  readonly #calls: object[] = [];
  #text = "";
  #reasoning = "";
  #lastOutput = 0;
  #ranTool = false;

  constructor({ id, created }: Pick<Reply, "id" | "created">, body: ChatBody) {
    this.#body = body;
    this.#head = { id: `chatcmpl-${id}`, object: "chat.completion.chunk", created, model: body.model };
    this.opening = this.#chunk({ role: "assistant", content: "" });
  }

  #chunk(delta: object, finish: string | null = null): string {
    return dataFrame({ ...this.#head, choices: [{ index: 0, delta, finish_reason: finish }] });
  }

  project(event: ReplyEvent): string {
    switch (event.type) {
      case "text.delta":
        this.#text += event.text;
        return this.#chunk({ content: event.text });
      case "reasoning.delta":
        this.#reasoning += event.text;
        return this.#chunk({ reasoning_content: event.text });
      case "approval.requested": {
        const { callId: id, name, input } = event;
        const call = { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
        return this.#chunk({ tool_calls: [{ index: this.#calls.push(call) - 1, ...call }] });
      }
      case "step.finished":
        this.#lastOutput = event.usage?.outputTokens ?? 0;
        return "";
      case "tool.started":
        this.#ranTool = true;
        return "";
      case "reply.ended":
        return this.#end(event);
      default:
        return "";
    }
  }

  #end(ending: Ending): string {
    this.failure = failureOf(ending, this.#ranTool);
    if (this.failure) return dataFrame(errorBody(this.failure));
    const { max_completion_tokens, max_tokens, stream_options } = this.#body;
    const called = this.#calls.length > 0;
    const cutOff = hitLimit(ending, this.#lastOutput, max_completion_tokens ?? max_tokens);
    const finish = called ? "tool_calls" : cutOff ? "length" : "stop";
    const usage = usageOf(ending);
    const message = {
      role: "assistant",
      content: this.#text || (called ? null : ""),
      refusal: null,
      reasoning_content: this.#reasoning || undefined,
      tool_calls: called ? this.#calls : undefined,
    };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: finish }];
    this.whole = { ...this.#head, object: "chat.completion", choices, usage };
    const counted = stream_options?.include_usage ? dataFrame({ ...this.#head, choices: [], usage }) : "";
    return `${this.#chunk({}, finish)}${counted}data: [DONE]\n\n`;
  }
}

import { z } from "zod";
import type { Reply } from "../../../infra/stores/replies.ts";
import { answerTo, question } from "../../../schema/question.ts";
import { type Ask, cutMessage, type Ending, type ReplyEvent } from "../reply/follow-reply.ts";
import type { Held } from "../reply/held.ts";
import { dataFrame, type Projection } from "../reply/stream-reply.ts";
import { decision } from "./request.ts";

const emit = (type: string, fields: object) => dataFrame({ type, ...fields });

function toInterrupt({ approvalId: id, callId: toolCallId, kind, name, input, detail }: Ask): object {
  if (kind !== "question") {
    const message = detail ?? `Allow ${name}?`;
    return { id, reason: "tool_call", toolCallId, message, responseSchema: z.toJSONSchema(decision) };
  }
  const asked = question.parse(input);
  return { id, reason: "input_required", message: asked.question, responseSchema: z.toJSONSchema(answerTo(asked)) };
}

/** A turn as a run's events. Each step is one assistant message, whose id begins with the turn's. */
export function runEvents({ turnId }: Reply, run: { threadId: string; runId: string }, held: Held): Projection {
  let step = 1;
  let open: "text.delta" | "reasoning.delta" | undefined;
  const idOf = (type: typeof open) => ({ messageId: `${turnId}-${step}${type === "text.delta" ? "" : "-reasoning"}` });

  function close(): string {
    const [was, id] = [open, idOf(open)];
    open = undefined;
    if (was === "text.delta") return emit("TEXT_MESSAGE_END", id);
    return was ? emit("REASONING_MESSAGE_END", id) + emit("REASONING_END", id) : "";
  }

  function write(type: NonNullable<typeof open>, delta: string): string {
    if (!delta) return "";
    const id = idOf(type);
    const isText = type === "text.delta";
    let frames = "";
    if (open !== type) {
      frames = close();
      frames += isText
        ? emit("TEXT_MESSAGE_START", { ...id, role: "assistant" })
        : emit("REASONING_START", id) + emit("REASONING_MESSAGE_START", { ...id, role: "reasoning" });
      open = type;
    }
    return frames + emit(isText ? "TEXT_MESSAGE_CONTENT" : "REASONING_MESSAGE_CONTENT", { ...id, delta });
  }

  function announce({ callId: toolCallId, name, input }: Pick<Ask, "callId" | "name" | "input">): string {
    if (held.calls.has(toolCallId)) return "";
    held.calls.add(toolCallId);
    return (
      emit("TOOL_CALL_START", { toolCallId, toolCallName: name, parentMessageId: `${turnId}-${step - 1}` }) +
      emit("TOOL_CALL_ARGS", { toolCallId, delta: JSON.stringify(input) }) +
      emit("TOOL_CALL_END", { toolCallId })
    );
  }

  function end({ status, error, asks }: Ending): string {
    if (status === "cut") return emit("RUN_ERROR", { code: "interrupted", message: cutMessage });
    if (error) return emit("RUN_ERROR", { code: error.reason, message: error.message });
    const interrupts = asks.filter(({ kind }) => kind !== "client_tool").map(toInterrupt);
    const outcome =
      status === "cancelled"
        ? { type: "cancelled" }
        : interrupts.length > 0
          ? { type: "interrupt", interrupts }
          : undefined;
    return emit("RUN_FINISHED", { ...run, outcome });
  }

  function project(event: ReplyEvent): string {
    switch (event.type) {
      case "text.delta":
      case "reasoning.delta":
        return write(event.type, held.fresh(event));
      case "step.finished": {
        const frames = close();
        step++;
        return frames;
      }
      case "approval.requested":
      case "tool.started":
        return announce(event);
      case "tool.finished": {
        const { callId: toolCallId, output: content } = event;
        if (held.results.has(toolCallId)) return "";
        return emit("TOOL_CALL_RESULT", { messageId: `${toolCallId}-result`, toolCallId, content, role: "tool" });
      }
      case "turn.waiting": {
        const { waitingFor, until, message } = event;
        return emit("CUSTOM", { name: "waiting", value: { waitingFor, until, message } });
      }
      case "reply.ended":
        return close() + end(event);
      default:
        return "";
    }
  }
  return { opening: emit("RUN_STARTED", run), project };
}

import type { Reply } from "../../../infra/stores/replies.ts";
import { takesAnswer } from "../../../schema/approval.ts";
import { cutMessage, type Ending, type ReplyEvent } from "../reply/follow-reply.ts";
import type { Held } from "../reply/held.ts";
import { dataFrame, type Projection } from "../reply/stream-reply.ts";

/** A turn as one UI message, whose id is the turn's. `heldSteps` is how many of its steps the client has begun. */
export function uiMessageStream({ turnId }: Reply, held: Held, heldSteps: number): Projection {
  let step = 0;
  let stepOver = true;
  let inStep = false;
  let open: { kind: string; id: string } | undefined;
  let blocks = 0;

  function close(): string {
    const frame = open ? dataFrame({ type: `${open.kind}-end`, id: open.id }) : "";
    open = undefined;
    return frame;
  }
  const finishStep = () => close() + (inStep ? dataFrame({ type: "finish-step" }) : "");

  function enterStep(): string {
    if (!stepOver) return "";
    stepOver = false;
    if (++step <= heldSteps) return "";
    const frames = finishStep() + dataFrame({ type: "start-step" });
    inStep = true;
    return frames;
  }

  function write(kind: string, delta: string): string {
    if (!delta) return "";
    let frames = "";
    if (open?.kind !== kind) {
      frames = close();
      open = { kind, id: String(blocks++) };
      frames += dataFrame({ type: `${kind}-start`, id: open.id });
    }
    return frames + dataFrame({ type: `${kind}-delta`, id: open.id, delta });
  }

  function announce(
    { callId, name, input }: { callId: string; name: string; input: object },
    byClient = false,
  ): string {
    if (held.calls.has(callId)) return "";
    held.calls.add(callId);
    const providerExecuted = !byClient || undefined;
    return dataFrame({ type: "tool-input-available", toolCallId: callId, toolName: name, input, providerExecuted });
  }

  function end({ status, error, asks }: Ending): string {
    if (status === "cut" || error)
      return close() + dataFrame({ type: "error", errorText: error?.message ?? cutMessage });
    // Without a new step, a last one whose calls all have results would make the client send again.
    if (status === "cancelled") return finishStep() + dataFrame({ type: "start-step" }) + dataFrame({ type: "abort" });
    // Only now, so that a replay does not ask for what has been settled, or have a client's tool run twice.
    const requests = asks.map((ask) => {
      if (takesAnswer(ask.kind)) return announce(ask, true);
      const { approvalId, callId: toolCallId, detail } = ask;
      return dataFrame({ type: "tool-approval-request", approvalId, toolCallId, reason: detail ?? undefined });
    });
    const finishReason = status === "paused" ? "tool-calls" : "stop";
    return requests.join("") + finishStep() + dataFrame({ type: "finish", finishReason });
  }

  function project(event: ReplyEvent): string {
    switch (event.type) {
      case "text.delta":
      case "reasoning.delta":
        return enterStep() + write(event.type === "text.delta" ? "text" : "reasoning", held.fresh(event));
      case "step.finished": {
        const frames = enterStep() + close();
        stepOver = true;
        return frames;
      }
      case "approval.requested":
        return takesAnswer(event.kind) ? "" : announce(event);
      case "tool.started":
        return announce(event);
      case "tool.finished": {
        const { callId: toolCallId, status, output } = event;
        if (held.results.has(toolCallId)) return "";
        if (status === "ok") return dataFrame({ type: "tool-output-available", toolCallId, output });
        if (status === "denied") return dataFrame({ type: "tool-output-denied", toolCallId });
        return dataFrame({ type: "tool-output-error", toolCallId, errorText: output });
      }
      case "turn.waiting": {
        const { waitingFor, until, message } = event;
        return dataFrame({ type: "data-waiting", data: { waitingFor, until, message }, transient: true });
      }
      case "reply.ended":
        return `${end(event)}data: [DONE]\n\n`;
      default:
        return "";
    }
  }
  return { opening: dataFrame({ type: "start", messageId: turnId }), project };
}

import { Activity, Brain, GitBranch, Inbox, RotateCw, Undo2 } from "lucide-preact";
import { memo } from "preact/compat";
import { Link } from "wouter-preact";
import type { Message } from "../../client/index.ts";
import { useMe } from "../data/queries.ts";
import { Markdown } from "../text/markdown.tsx";
import { CopyButton, IconButton } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Problem } from "../ui/status.tsx";
import { StoredFile } from "../ui/stored-file.tsx";
import { useConversation } from "./conversation.ts";
import { useRetry, useRewind } from "./rewind.tsx";
import { useFork } from "./session-menu.tsx";
import { type Exchange, isOpen, type TurnState } from "./timeline.ts";
import { ToolCall } from "./tool-call.tsx";

export const Reasoning = ({ text, live }: { text: string; live?: boolean }) => (
  <Fold
    class="reasoning"
    open={live}
    summary={
      <>
        <Brain /> {live ? "Thinking" : "Reasoning"}
      </>
    }
  >
    <Markdown text={text} />
  </Fold>
);

export function Sent({ message, first }: { message: Message; first?: boolean }) {
  const { parts, author, text, turnId } = message;
  const me = useMe();
  const rewind = useRewind();
  if (!author) {
    return (
      <Fold
        summary={
          <>
            <Inbox /> <span class="tool-title">From Perdure</span> <span class="clip">{text.slice(0, 200)}</span>
          </>
        }
      >
        <p class="verbatim muted">{text}</p>
      </Fold>
    );
  }
  return (
    <div class="sent">
      {me && author !== me.userId && <small>{author}</small>}
      {parts.map((part, index) => part.type === "file" && <StoredFile key={index} file={part} />)}
      <div class="row">
        <div class="actions">
          {first && turnId && (
            <IconButton label="Rewind to here and edit" icon={Undo2} onClick={() => rewind.run({ turnId, text })} />
          )}
        </div>
        {text && (
          <p class="bubble verbatim" dir="auto">
            {text}
          </p>
        )}
      </div>
    </div>
  );
}

interface Props extends Exchange {
  turn?: TurnState;
  last: boolean;
}

function Actions({ turnId, messages, turn, last }: Props) {
  const fork = useFork(useConversation().id);
  const retry = useRetry();
  const me = useMe();
  // Asking again would run a turn's tools again.
  const repeatable =
    last &&
    messages.every(({ role, author }) => role === "assistant" || (role === "user" && author === me?.userId)) &&
    messages[0]!.role === "user";
  const answers = messages.filter(({ role }) => role === "assistant");
  const text = answers.flatMap((each) => each.text || []).join("\n\n");
  return (
    <div class="actions">
      {text && <CopyButton text={text} label="Copy the answer" />}
      {turnId && repeatable && (
        <IconButton
          label="Try again"
          icon={RotateCw}
          busy={retry.busy}
          onClick={() => retry.run({ turnId, messages })}
        />
      )}
      {turnId && <IconButton label="Fork from here" icon={GitBranch} onClick={() => fork.run(turnId)} />}
      {turn && (
        <Link
          class="button quiet square"
          href={`/runs/turns/${turn.id}`}
          aria-label="Show the run"
          title="Show the run"
        >
          <Activity />
        </Link>
      )}
      <small class="clip">{answers.findLast(({ model }) => model)?.model}</small>
    </div>
  );
}

/** One turn: what was asked, the steps of the answer, and how it ended. */
export const ExchangeView = memo(
  ({ turnId, messages, turn, last }: Props) => {
    const results = new Map(
      messages.flatMap(({ parts }) =>
        parts.flatMap((part) => (part.type === "tool_result" ? [[part.callId, part] as const] : [])),
      ),
    );
    const partOf = (part: Message["parts"][number], key: string) => {
      if (part.type === "text") return part.text.trim() && <Markdown key={key} text={part.text} />;
      if (part.type === "reasoning") return part.text.trim() && <Reasoning key={key} text={part.text} />;
      if (part.type === "file") return <StoredFile key={key} file={part} />;
      return part.type === "tool_call" && <ToolCall key={key} call={part} result={results.get(part.callId)} />;
    };
    const over = !turn || !isOpen(turn);
    return (
      <article class={over ? "exchange" : "exchange open"}>
        {!turnId && messages[0]!.role === "assistant" && <strong>{messages[0]!.author}</strong>}
        {messages.flatMap((message, place) =>
          message.role === "user" ? (
            <Sent key={message.id} message={message} first={place === 0 && over} />
          ) : (
            message.parts.map((part, index) => partOf(part, `${message.id}/${index}`))
          ),
        )}
        {turn?.status === "cancelled" && <p class="muted">Stopped.</p>}
        {turn?.status === "failed" && <Problem>{turn.error?.message}</Problem>}
        {over && (turnId || messages[0]!.role === "assistant") && (
          <Actions turnId={turnId} messages={messages} turn={turn} last={last} />
        )}
      </article>
    );
  },
  // Messages never change.
  (before, after) =>
    before.messages.length === after.messages.length &&
    before.messages.at(-1)!.id === after.messages.at(-1)!.id &&
    before.last === after.last &&
    before.turn?.status === after.turn?.status,
);

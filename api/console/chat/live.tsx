import { Hourglass } from "lucide-preact";
import type { Message } from "../../client/index.ts";
import { useGet } from "../data/queries.ts";
import { Markdown } from "../text/markdown.tsx";
import { dateTime } from "../ui/format.ts";
import { Time } from "../ui/time.tsx";
import { ApprovalCard } from "./approval-card.tsx";
import { useConversation } from "./conversation.ts";
import { Reasoning, Sent } from "./exchange.tsx";
import type { TurnState } from "./timeline.ts";

export const waitTitles = {
  approval: "Waiting for approval",
  answer: "Waiting for an answer",
  quota: "Waiting for quota",
  retry: "Waiting to try again",
};

export const Wait = ({ turn }: { turn: Pick<TurnState, "waitingFor" | "until" | "waitMessage"> }) =>
  turn.waitingFor && turn.until ? (
    <p class="notice tone-warn">
      <Hourglass />
      <span>
        {waitTitles[turn.waitingFor]} until {dateTime(turn.until)} (<Time at={turn.until} />
        ). {turn.waitMessage}
      </span>
    </p>
  ) : null;

/** The only part of the chat that is rendered again for each delta. */
function Draft() {
  const { text, reasoning } = useConversation().draft.value;
  return (
    <>
      {reasoning && <Reasoning text={reasoning} live={!text} />}
      {text && <Markdown text={text} />}
    </>
  );
}

/** The end of the chat: the step that is being written, and whatever the turn or its tasks wait for. */
export function Live({ steers }: { steers: Message[] }) {
  const { id, active } = useConversation();
  const turn = active.value;
  const { data, isLoading } = useGet("/v1/approvals", { query: { sessionId: id, status: "pending" } });
  const approvals = data?.items ?? [];
  return (
    <div class="exchange live">
      {turn && <Draft />}
      {steers.map((message) => (
        <Sent key={message.id} message={message} />
      ))}
      {approvals.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
      <div role="status">
        {turn?.status === "running" && (
          <span class="working">
            <span class="unseen">Working</span>
          </span>
        )}
        {turn && !isLoading && !approvals.some(({ turnId }) => turnId === turn.id) && <Wait turn={turn} />}
        {approvals.length > 0 && <span class="unseen">Waiting for you</span>}
      </div>
    </div>
  );
}

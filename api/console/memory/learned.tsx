import { Check, ListChecks, Sparkles, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { visibleText } from "../../../schema/visible-text.ts";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction, useGet, useList } from "../data/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { About, ChatLink, Entries, Entry } from "../ui/entries.tsx";
import { Select } from "../ui/form.tsx";
import { dateTime, words } from "../ui/format.ts";
import { Empty, Listed } from "../ui/states.tsx";
import { Badge } from "../ui/status.tsx";
import { Time } from "../ui/time.tsx";
import { toast } from "../ui/toast.tsx";
import { Frame } from "./frame.tsx";
import { AddButton, ItemActions } from "./item-actions.tsx";

type Learning = ItemOf<"/v1/learnings">;

const reasons: Record<string, string> = {
  not_own_words: "Not in your own words",
  unsafe: "Sensitive, or reads like an instruction",
  procedure: "Changes how agents work",
  correction: "Corrects an agent",
  conflict: "Contradicts what is known",
  weak_evidence: "Goes beyond what you said",
};

const useReview = (id: string) =>
  useAction(async (decision: "approve" | "reject") => {
    await api.post("/v1/learnings/{id}/review", { params: { id }, body: { decision } });
    toast(
      decision === "approve" ? "Approved. Agents will recall it." : "Rejected. It is under Learned, if you reconsider.",
    );
  });

const Actions = ({ id, text, claim }: Learning) => (
  <ItemActions path="/v1/learnings/{id}" id={id} text={claim ? undefined : text} />
);

function Replaced({ id }: { id: string }) {
  const old = useGet("/v1/learnings/{id}", { params: { id } }).data;
  return <p class="muted verbatim">Replaces: {old?.text}</p>;
}

function Proposal(item: Learning) {
  const { id, text, kind, reason, replaces, evidence, createdAt } = item;
  const review = useReview(id);
  return (
    <article class="card stack proposal" aria-label={text}>
      <div class="row wrap between">
        <Badge tone="warn">{reasons[reason ?? ""] ?? "Needs review"}</Badge>
        <About parts={[words(kind), <Time at={createdAt} />]} />
      </div>
      <h2 class="verbatim">{visibleText(text)}</h2>
      {replaces && <Replaced id={replaces} />}
      {evidence.map(({ quote, sessionId, messageId }, index) => (
        <blockquote key={index}>
          <p class="verbatim">{visibleText(quote)}</p>
          <About parts={[messageId ? "You said this" : "Not from you", <ChatLink sessionId={sessionId} />]} />
        </blockquote>
      ))}
      <div class="row">
        <Actions {...item} />
        <span class="grow" />
        <Button disabled={review.busy} onClick={() => review.run("reject")}>
          Reject
        </Button>
        <Button kind="primary" icon={Check} disabled={review.busy} onClick={() => review.run("approve")}>
          Approve
        </Button>
      </div>
    </article>
  );
}

export function Review() {
  const pending = useList("/v1/learnings", { query: { status: "pending", limit: 20 } }, { every: 10_000 });
  const empty = (
    <Empty icon={ListChecks} title="Nothing to review">
      <p>What is doubtful, or would change how agents work, waits here before any of them uses it.</p>
    </Empty>
  );
  return (
    <Frame>
      <Listed query={pending} empty={empty}>
        {(items) => items.map((item) => <Proposal key={item.id} {...item} />)}
      </Listed>
    </Frame>
  );
}

function Item(item: Learning) {
  const { id, text, kind, status, reason, evidence, validTo, createdAt } = item;
  const review = useReview(id);
  const source = evidence[0] && <ChatLink sessionId={evidence[0].sessionId} />;
  const rejected = status === "rejected";
  return (
    <Entry
      about={[
        words(kind),
        <Time at={createdAt} />,
        validTo && `Until ${dateTime(validTo)}`,
        rejected && reason,
        source,
      ]}
      actions={
        <>
          {rejected && <IconButton label="Approve after all" icon={Undo2} onClick={() => review.run("approve")} />}
          <Actions {...item} />
        </>
      }
    >
      <p class="verbatim">{text}</p>
    </Entry>
  );
}

const statuses = { active: "In use", rejected: "Rejected", superseded: "Superseded", expired: "Expired" };

export function Learned() {
  const [status, setStatus] = useState<keyof typeof statuses>("active");
  const learned = useList("/v1/learnings", { query: { status, limit: 50 } });
  const add = (text: string) => api.post("/v1/learnings", { body: { text } });
  const empty = (
    <Empty icon={Sparkles} title={status === "active" ? "Nothing learned yet" : `Nothing ${status}`}>
      <p>When a chat pauses, facts that you stated in it are kept here.</p>
    </Empty>
  );
  return (
    <Frame actions={<AddButton title="Teach a fact" save={add} />}>
      <div class="row between">
        <p class="muted">What agents have picked up from your chats.</p>
        <Select aria-label="Status" options={statuses} value={status} onChange={setStatus} />
      </div>
      <Listed query={learned} empty={empty}>
        {(items) => (
          <Entries>
            {items.map((item) => (
              <Item key={item.id} {...item} />
            ))}
          </Entries>
        )}
      </Listed>
    </Frame>
  );
}

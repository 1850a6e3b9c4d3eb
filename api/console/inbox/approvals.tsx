import { ShieldCheck } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { visibleText } from "../../../schema/visible-text.ts";
import type { Approval } from "../../client/index.ts";
import { ApprovalCard } from "../chat/approval-card.tsx";
import { subjectOf } from "../chat/tool-views.tsx";
import { useGet, useList, useMe } from "../data/queries.ts";
import { useForAdmin } from "../shell/news.ts";
import { About } from "../ui/entries.tsx";
import { Select } from "../ui/form.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";

const columns: Column<Approval>[] = [
  {
    title: "Request",
    show: ({ sessionId, name, input, editedInput }) => (
      <>
        <Link class="clip" href={`/chat/${sessionId}`}>
          {name}
        </Link>
        <small class="clip">{visibleText(subjectOf(name, editedInput ?? input))}</small>
      </>
    ),
  },
  { title: "Status", show: ({ status }) => <Status of={status} /> },
  { title: "Decided by", class: figure, show: ({ decidedBy }) => decidedBy ?? "–" },
  { title: "Asked", class: `${figure} muted`, show: ({ createdAt }) => <Time at={createdAt} /> },
];

const Source = ({ id }: { id: string }) => (
  <Link class="link" href={`/chat/${id}`}>
    {useGet("/v1/sessions/{id}", { params: { id } }).data?.title ?? "Open the chat"}
  </Link>
);

export function Approvals({ tabs }: { tabs: ComponentChildren }) {
  const me = useMe();
  const [view, setView] = useState("waiting");
  const past = view === "history";
  const approvals = useList(
    view === "everyone" ? "/v1/admin/approvals" : "/v1/approvals",
    { query: past ? { newestFirst: "true", limit: 50 } : { status: "pending", limit: 20 } },
    { every: 3000 },
  );
  const forAdmin = useForAdmin();
  const others =
    view === "waiting" ? (forAdmin ?? []).filter(({ id }) => !approvals.data?.some((own) => own.id === id)) : [];
  const views: Record<string, string> = { waiting: "Waiting", history: "History" };
  if (me?.admin) views.everyone = "All users";
  const empty = (
    <Empty icon={ShieldCheck} title={past ? "No approvals yet" : "Nothing is waiting"}>
      <p>An agent that needs your permission or an answer asks here, and in its chat.</p>
    </Empty>
  );
  const card = (approval: Approval) => {
    const { id, userId, sessionId, createdAt } = approval;
    const source = userId === me?.userId ? <Source id={sessionId} /> : `For ${userId}`;
    return (
      <div key={id} class="stack tight">
        <About parts={[<Time at={createdAt} />, source]} />
        <ApprovalCard approval={approval} />
      </div>
    );
  };
  return (
    <Page title="Inbox" actions={<Select aria-label="Show" options={views} value={view} onChange={setView} />}>
      {tabs}
      {others.map(card)}
      <Listed query={approvals} empty={others.length === 0 && empty}>
        {(items) => (past ? <Table items={items} columns={columns} /> : items.map(card))}
      </Listed>
    </Page>
  );
}

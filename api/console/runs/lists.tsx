import { Activity, Workflow } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { batchTitle, progressOf } from "../chat/batch-card.tsx";
import { titleOf } from "../chat/session-menu.tsx";
import { useList } from "../data/queries.ts";
import { Select, worded } from "../ui/form.tsx";
import { cost, count, elapsed } from "../ui/format.ts";
import { Page, Tabs } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";

const links = { "/runs": "Turns", "/runs/batches": "Batches" };
const statuses = { "": "Any status", ...worded(["running", "waiting", "queued", "completed", "failed", "cancelled"]) };

const turnColumns: Column<ItemOf<"/v1/turns">>[] = [
  {
    title: "Turn",
    show: (turn) => (
      <>
        <Link class="clip" href={`/runs/turns/${turn.id}`}>
          {turn.input || `A turn of ${turn.agent}`}
        </Link>
        <small class="clip">{turn.isTask ? `Task · ${turn.title ?? turn.agent}` : titleOf(turn)}</small>
      </>
    ),
  },
  { title: "Status", show: ({ status }) => <Status of={status} /> },
  { title: "Time", class: figure, show: ({ startedAt, endedAt }) => elapsed(startedAt, endedAt) },
  {
    title: "Tokens",
    class: figure,
    show: ({ usage }) => (usage ? count(usage.inputTokens + usage.outputTokens) : "–"),
  },
  { title: "Cost", class: figure, show: ({ costUsd }) => cost(costUsd) },
  { title: "Started", class: `${figure} muted`, show: ({ createdAt }) => <Time at={createdAt} /> },
];

export function TurnList() {
  const [status, setStatus] = useState<keyof typeof statuses>("");
  const turns = useList("/v1/turns", { query: { status: status || undefined, limit: 50 } }, { every: 2000 });
  const empty = (
    <Empty icon={Activity} title={status ? `No ${status} turns` : "No runs yet"}>
      <p>Each message starts a turn. Its model calls, tools and waits appear here.</p>
    </Empty>
  );
  return (
    <Page title="Runs">
      <div class="row between">
        <Tabs links={links} />
        <Select aria-label="Status" options={statuses} value={status} onChange={setStatus} />
      </div>
      <Listed query={turns} empty={empty}>
        {(items) => <Table items={items} columns={turnColumns} />}
      </Listed>
    </Page>
  );
}

const batchColumns: Column<ItemOf<"/v1/batches">>[] = [
  {
    title: "Batch",
    show: (batch) => (
      <>
        <Link class="clip" href={`/runs/batches/${batch.id}`}>
          {batchTitle(batch)}
        </Link>
        <small class="clip">{progressOf(batch)}</small>
      </>
    ),
  },
  { title: "Status", show: ({ status }) => <Status of={status} /> },
  { title: "Time", class: figure, show: ({ createdAt, endedAt }) => elapsed(createdAt, endedAt) },
  { title: "Started", class: `${figure} muted`, show: ({ createdAt }) => <Time at={createdAt} /> },
];

export function BatchList() {
  const batches = useList("/v1/batches", { query: { limit: 50 } }, { every: 2000 });
  const empty = (
    <Empty icon={Workflow} title="No batches yet">
      <p>Ask an agent to split a job among subagents, and watch their tasks here.</p>
    </Empty>
  );
  return (
    <Page title="Runs">
      <Tabs links={links} />
      <Listed query={batches} empty={empty}>
        {(items) => <Table items={items} columns={batchColumns} />}
      </Listed>
    </Page>
  );
}

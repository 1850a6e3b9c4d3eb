import { Ellipsis, Pause, Pencil, Play, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { queries, useAction, useGet, useList } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { ask } from "../ui/dialog.tsx";
import { Nothing, Section } from "../ui/entries.tsx";
import { dateTime, elapsed, words } from "../ui/format.ts";
import { Menu } from "../ui/menu.tsx";
import { Facts, Page } from "../ui/page.tsx";
import { Listed, Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { type Automation, Editor } from "./editor.tsx";
import { describeSchedule } from "./schedule.ts";

export const nameOf = ({ name, prompt }: Automation): string => name || prompt.trim().slice(0, 100);

export const State = ({ paused, schedule, nextDueTimes }: Automation) => (
  <Status of={paused ? "paused" : schedule && nextDueTimes.length === 0 ? "finished" : "active"} />
);

export const NextRun = ({ paused, nextDueTimes: [next] }: Automation) =>
  next && !paused ? <Time at={next} /> : <>–</>;

const triggers = { schedule: "On schedule", manual: "On request", webhook: "By webhook" };
const columns: Column<ItemOf<"/v1/automations/{id}/runs">>[] = [
  {
    title: "Run",
    show: ({ sessionId, dueAt, trigger, reason, silent }) => (
      <>
        {sessionId ? <Link href={`/chat/${sessionId}`}>{dateTime(dueAt)}</Link> : dateTime(dueAt)}
        <small class="clip">
          {[triggers[trigger], reason && words(reason), silent && "Nothing to report"].filter(Boolean).join(" · ")}
        </small>
      </>
    ),
  },
  { title: "Status", show: ({ status }) => <Status of={status} /> },
  { title: "Took", class: figure, show: ({ turnId, dueAt, endedAt }) => elapsed(turnId && dueAt, endedAt) },
];

function Actions({ automation }: { automation: Automation }) {
  const { id, paused } = automation;
  const params = { id };
  const [, navigate] = useLocation();
  const [editing, setEditing] = useState(false);
  const start = useAction(() => api.post("/v1/automations/{id}/runs", { params }));
  const pause = useAction(() => api.patch("/v1/automations/{id}", { params, body: { paused: !paused } }));
  const remove = useAction(async () => {
    const text = "Its unfinished runs are cancelled. The chats of its runs stay.";
    if (!(await ask({ title: "Delete this automation?", text, action: "Delete", danger: true }))) return;
    await api.delete("/v1/automations/{id}", { params });
    navigate("/automations");
    queries.removeQueries({ predicate: ({ queryHash }) => queryHash.includes(id) });
  });
  const groups = [
    [
      { label: "Edit", icon: Pencil, run: () => setEditing(true) },
      { label: paused ? "Resume" : "Pause", icon: paused ? Play : Pause, run: () => pause.run() },
    ],
    [{ label: "Delete", icon: Trash2, danger: true, run: () => remove.run() }],
  ];
  return (
    <>
      <Button icon={Play} busy={start.busy} onClick={() => start.run()}>
        Run now
      </Button>
      <Menu label="More actions" class="square" groups={groups}>
        <Ellipsis />
      </Menu>
      {editing && <Editor before={automation} onClose={() => setEditing(false)} />}
    </>
  );
}

export function AutomationPage({ id }: { id: string }) {
  const automation = useGet("/v1/automations/{id}", { params: { id } }, { every: 10_000 });
  const runs = useList("/v1/automations/{id}/runs", { params: { id }, query: { limit: 25 } }, { every: 2000 });
  const { data } = automation;
  return (
    <Page
      title={data ? nameOf(data) : "Automation"}
      parent={{ title: "Automations", href: "/automations" }}
      actions={data && <Actions automation={data} />}
    >
      <Loaded query={automation}>
        {(item) => (
          <>
            <Facts
              of={{
                Status: <State {...item} />,
                Schedule: describeSchedule(item.schedule),
                "Next run": <NextRun {...item} />,
                Agent: item.model ? `${item.agent}, on ${item.model}` : item.agent,
                Permissions: words(item.permissionMode),
              }}
            />
            <Section title="Prompt">
              <p class="card verbatim">{item.prompt}</p>
            </Section>
            <Section title="Runs">
              <Listed query={runs} empty={<Nothing>It has not run yet.</Nothing>}>
                {(items) => <Table items={items} columns={columns} />}
              </Listed>
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

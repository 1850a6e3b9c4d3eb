import { Ellipsis, LayoutDashboard, MessageSquare, Pencil, RotateCw, Trash2 } from "lucide-preact";
import { Link, useLocation } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction, useList } from "../data/queries.ts";
import { IconButton } from "../ui/button.tsx";
import { ask } from "../ui/dialog.tsx";
import { Field } from "../ui/form.tsx";
import { Menu } from "../ui/menu.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { WidgetCard } from "./widget.tsx";

const refreshing: Record<string, string> = {
  queued: "Refreshing",
  running: "Refreshing",
  waiting: "The refresh is waiting",
  completed: "The refresh changed nothing",
  failed: "The refresh failed",
  cancelled: "The refresh was stopped",
};

function Pinned({ widget }: { widget: ItemOf<"/v1/widgets"> }) {
  const { id, title, source, sessionId, refreshStatus } = widget;
  const params = { id };
  const [, navigate] = useLocation();
  const refresh = useAction(() => api.post("/v1/widgets/{id}/refresh", { params }));
  const edit = useAction(async () => {
    const fields = (
      <>
        <Field label="Title">
          <input name="title" defaultValue={title} required maxLength={200} />
        </Field>
        <Field label="Source" hint="What an agent does to get fresh data when you refresh it.">
          <textarea name="source" defaultValue={source ?? ""} maxLength={4000} />
        </Field>
      </>
    );
    const body = await ask({ title: "Edit widget", action: "Save", fields });
    if (body) await api.patch("/v1/widgets/{id}", { params, body });
  });
  const remove = useAction(async () => {
    if (await ask({ title: `Remove ${title}?`, action: "Remove", danger: true }))
      await api.delete("/v1/widgets/{id}", { params });
  });
  const chat = sessionId
    ? [{ label: "Open its chat", icon: MessageSquare, run: () => navigate(`/chat/${sessionId}`) }]
    : [];
  const groups = [
    [{ label: "Edit", icon: Pencil, run: () => edit.run() }, ...chat],
    [{ label: "Remove", icon: Trash2, danger: true, run: () => remove.run() }],
  ];
  const busy = refresh.busy || refreshStatus === "queued" || refreshStatus === "running";
  const actions = (
    <>
      {source && <IconButton label={`Refresh ${title}`} icon={RotateCw} busy={busy} onClick={() => refresh.run()} />}
      <Menu label={`More for ${title}`} class="square" groups={groups}>
        <Ellipsis />
      </Menu>
    </>
  );
  return (
    <WidgetCard title={title} view={widget.view} actions={actions}>
      <small class="row wrap between">
        <span>
          Updated <Time at={widget.updatedAt} />
        </span>
        {refreshStatus && (
          <Link class="link" href={`/chat/${sessionId}`}>
            {refreshing[refreshStatus]}
          </Link>
        )}
      </small>
    </WidgetCard>
  );
}

const empty = (
  <Empty icon={LayoutDashboard} title="Nothing is pinned yet">
    <p>Ask an agent for a chart or a table, and pin it to keep it here.</p>
  </Empty>
);

export default function Dashboard() {
  return (
    <Page title="Dashboard">
      <Listed query={useList("/v1/widgets", { query: { limit: 24 } }, { every: 3000 })} empty={empty}>
        {(widgets) => (
          <div class="widgets">
            {widgets.map((widget) => (
              <Pinned key={widget.id} widget={widget} />
            ))}
          </div>
        )}
      </Listed>
    </Page>
  );
}

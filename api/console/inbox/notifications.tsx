import { Check, CheckCheck, Inbox, ShieldAlert, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Link } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction, useList } from "../data/queries.ts";
import { usePendingApprovals, useUnread } from "../shell/news.ts";
import { Markdown } from "../text/markdown.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { ChatLink, Entries, Entry } from "../ui/entries.tsx";
import { plural } from "../ui/format.ts";
import { Page } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Badge } from "../ui/status.tsx";
import { Time } from "../ui/time.tsx";

function Notification({ id, title, text, readAt, createdAt, sessionId, automationId }: ItemOf<"/v1/notifications">) {
  const read = useAction(() => api.post("/v1/notifications/{id}/read", { params: { id } }));
  const remove = useAction(() => api.delete("/v1/notifications/{id}", { params: { id } }));
  const automation = automationId && (
    <Link class="link" href={`/automations/${automationId}`}>
      Automation
    </Link>
  );
  return (
    <Entry about={[<Time at={createdAt} />, <ChatLink sessionId={sessionId} />, automation]}>
      <div class="row">
        <strong class="clip">{title ?? "From your agent"}</strong>
        {!readAt && <Badge tone="busy">New</Badge>}
        <span class="grow" />
        {!readAt && <IconButton label="Mark as read" icon={Check} busy={read.busy} onClick={() => read.run()} />}
        <IconButton label="Delete" icon={Trash2} busy={remove.busy} onClick={() => remove.run()} />
      </div>
      <Markdown text={text} />
    </Entry>
  );
}

export function Notifications({ tabs }: { tabs: ComponentChildren }) {
  const all = useList("/v1/notifications", { query: { limit: 30 } }, { every: 4000 });
  const readAll = useAction(() => api.post("/v1/notifications/read"));
  const waiting = usePendingApprovals()?.length ?? 0;
  const actions = Boolean(useUnread()?.length) && (
    <Button kind="quiet" icon={CheckCheck} busy={readAll.busy} onClick={() => readAll.run()}>
      Mark all as read
    </Button>
  );
  const empty = (
    <Empty icon={Inbox} title="No notifications">
      <p>Your automations' answers and your agents' reminders arrive here.</p>
    </Empty>
  );
  return (
    <Page title="Inbox" actions={actions}>
      {tabs}
      {waiting > 0 && (
        <Link class="notice tone-warn" href="/inbox/approvals">
          <ShieldAlert /> <span class="grow">{plural(waiting, "request")} waiting for you</span>
          <span class="link">Review</span>
        </Link>
      )}
      <Listed query={all} empty={empty}>
        {(items) => (
          <Entries>
            {items.map((item) => (
              <Notification key={item.id} {...item} />
            ))}
          </Entries>
        )}
      </Listed>
    </Page>
  );
}

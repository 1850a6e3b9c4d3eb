import { MessagesSquare } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction, useList } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { ask, Dialog } from "../ui/dialog.tsx";
import { Field, Form } from "../ui/form.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Badge, Status } from "../ui/status.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";

type Channel = ItemOf<"/v1/admin/channels">;
type Sender = ItemOf<"/v1/admin/channel-senders">;
type Thread = ItemOf<"/v1/admin/channel-threads">;

const named = (name: string, detail: string) => (
  <>
    <span class="clip">{name}</span>
    <small class="clip" title={detail}>
      {detail}
    </small>
  </>
);

const backlog = ({ pending, held, failed }: Channel | Thread) => (
  <div class="row">
    {pending + held + failed === 0 && <span class="muted">None</span>}
    {pending > 0 && <Badge>{pending} pending</Badge>}
    {held > 0 && <Badge tone="warn">{held} held</Badge>}
    {failed > 0 && <Badge tone="bad">{failed} failed</Badge>}
  </div>
);

function SenderActions({ id, name, code }: Sender) {
  const [approving, setApproving] = useState(false);
  const close = () => setApproving(false);
  const approve = ({ userId = "" }) =>
    api.post("/v1/admin/channel-senders", { body: { code: code!, userId: userId.trim() || undefined } });
  const remove = useAction(async () => {
    const text = "Their messages reach no model until they pair again, unless the config allows them.";
    if (code || (await ask({ title: `Remove ${name}?`, text, action: "Remove", danger: true })))
      await api.delete("/v1/admin/channel-senders/{id}", { params: { id } });
  });
  return (
    <>
      {code && (
        <Button aria-label={`Approve ${name}`} onClick={() => setApproving(true)}>
          Approve
        </Button>
      )}
      <Button kind="quiet" aria-label={`Remove ${name}`} onClick={() => remove.run()}>
        Remove
      </Button>
      {approving && code && (
        <Dialog title={`Pair ${name}`} onClose={close}>
          <p class="muted">Anyone can pick that name. Check that your person was given the code {code}.</p>
          <Form action="Pair" save={approve} onClose={close}>
            <Field label="User" hint='Optional. Use "default" for yourself. Left empty, they become a new user.'>
              <input name="userId" autocapitalize="none" />
            </Field>
          </Form>
        </Dialog>
      )}
    </>
  );
}

function Replay({ id }: Thread) {
  const replay = useAction(() => api.post("/v1/admin/channel-threads/{id}/replay", { params: { id } }));
  return (
    <Button kind="quiet" busy={replay.busy} onClick={() => replay.run()}>
      Send again
    </Button>
  );
}

const actions = { title: "Actions", untitled: true, class: "row-actions" };
const channelColumns: Column<Channel>[] = [
  { title: "Channel", show: ({ name, platform, account, error }) => named(name, error ?? account ?? platform) },
  { title: "Status", show: ({ status }) => <Status of={status} /> },
  { title: "Not delivered", show: backlog },
];
const senderColumns: Column<Sender>[] = [
  { title: "Person", show: ({ name, channel, senderId }) => named(name, `${channel} · ${senderId}`) },
  { title: "Code or user", show: ({ code, userId }) => (code ? <Badge tone="warn">{code}</Badge> : userId) },
  { ...actions, show: (sender) => <SenderActions key={sender.id} {...sender} /> },
];
const threadColumns: Column<Thread>[] = [
  { title: "Chat", show: ({ name, chatId, userId, error }) => named(name ?? `Group ${chatId}`, error ?? userId) },
  { title: "Not delivered", show: backlog },
  { title: "Last heard", class: `${figure} muted`, show: ({ heardAt }) => <Time at={heardAt} /> },
  { ...actions, show: (thread) => thread.failed > 0 && <Replay {...thread} /> },
];

export default function Channels() {
  const [query, live] = [{ limit: 50 }, { every: 3000 }];
  const channels = useList("/v1/admin/channels", { query }, live);
  const senders = useList("/v1/admin/channel-senders", { query }, live);
  const threads = useList("/v1/admin/channel-threads", { query }, live);
  const empty = (
    <Empty icon={MessagesSquare} title="No channels yet">
      <p>
        Add Telegram, Discord, Slack, Feishu, QQ or WeChat under <code>channels</code> in the config.
      </p>
    </Empty>
  );
  return (
    <Page title="Channels">
      <Listed query={channels} empty={empty}>
        {(items) => (
          <>
            <Table items={items} columns={channelColumns} />
            <h2>Pairing</h2>
            <Listed query={senders} empty={<p class="muted">Whoever writes to a bot gets a code, and appears here.</p>}>
              {(people) => <Table items={people} columns={senderColumns} />}
            </Listed>
            <h2>Chats</h2>
            <Listed query={threads} empty={<p class="muted">Nobody who is allowed has written yet.</p>}>
              {(chats) => <Table items={chats} columns={threadColumns} />}
            </Listed>
          </>
        )}
      </Listed>
    </Page>
  );
}

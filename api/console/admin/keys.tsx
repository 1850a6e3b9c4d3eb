import { KeyRound, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction, useList } from "../data/queries.ts";
import { Code } from "../text/code.tsx";
import { Button } from "../ui/button.tsx";
import { ask, Dialog } from "../ui/dialog.tsx";
import { Field, Form } from "../ui/form.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";

type Key = ItemOf<"/v1/keys">;

function Revoke({ id, name, userId }: Key) {
  const label = `Revoke ${name ?? `the key of ${userId}`}`;
  const revoke = useAction(async () => {
    const text = "Programs and browsers that use it lose access at once.";
    if (await ask({ title: `${label}?`, text, action: "Revoke", danger: true }))
      await api.delete("/v1/keys/{id}", { params: { id } });
  });
  return (
    <Button kind="quiet" aria-label={label} onClick={() => revoke.run()}>
      Revoke
    </Button>
  );
}

const columns: Column<Key>[] = [
  {
    title: "Key",
    show: ({ name, userId }) => (
      <>
        <span class="clip">{name ?? "Unnamed"}</span>
        <small class="clip">{userId}</small>
      </>
    ),
  },
  { title: "Status", show: ({ revokedAt }) => <Status of={revokedAt ? "revoked" : "active"} /> },
  { title: "Created", class: `${figure} muted`, show: ({ createdAt }) => <Time at={createdAt} /> },
  { title: "Actions", untitled: true, class: "row-actions", show: (key) => !key.revokedAt && <Revoke {...key} /> },
];

export default function Keys() {
  const keys = useList("/v1/keys", { query: { limit: 50 } });
  const [creating, setCreating] = useState(false);
  const [secret, setSecret] = useState<string>();
  const create = async ({ userId = "", name = "" }) =>
    setSecret((await api.post("/v1/keys", { body: { userId: userId.trim(), name: name || undefined } })).key);
  const actions = (
    <Button kind="primary" icon={Plus} onClick={() => setCreating(true)}>
      New key
    </Button>
  );
  const empty = (
    <Empty icon={KeyRound} title="No keys yet">
      <p>A key lets a person or a program in as one user, who sees only their own data.</p>
    </Empty>
  );
  return (
    <Page title="Keys" actions={actions}>
      <Listed query={keys} empty={empty}>
        {(items) => <Table items={items} columns={columns} />}
      </Listed>
      {creating && !secret && (
        <Dialog title="New key" onClose={() => setCreating(false)}>
          <Form action="Create" save={create} onClose={() => setCreating(false)}>
            <Field label="User" hint="A new name makes a new user.">
              <input name="userId" required placeholder="ada@example.com" autocapitalize="none" />
            </Field>
            <Field label="Name" hint="Optional. What the key is for.">
              <input name="name" maxLength={200} />
            </Field>
          </Form>
        </Dialog>
      )}
      {secret && (
        <Dialog title="Copy the key now" onClose={() => setSecret(undefined)}>
          <p class="muted">It is shown only this once.</p>
          <Code compact title="API key" text={secret} />
          <div class="row end">
            <Button kind="primary" onClick={() => setSecret(undefined)}>
              Done
            </Button>
          </div>
        </Dialog>
      )}
    </Page>
  );
}

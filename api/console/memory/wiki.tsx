import { BookOpen, Ellipsis, History, Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import type { AnswerOf, ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { queries, useAction, useGet, useList } from "../data/queries.ts";
import { Markdown } from "../text/markdown.tsx";
import { Button } from "../ui/button.tsx";
import { ask, Dialog } from "../ui/dialog.tsx";
import { About } from "../ui/entries.tsx";
import { Field, Form } from "../ui/form.tsx";
import { Menu } from "../ui/menu.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Listed, Loaded } from "../ui/states.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { Frame } from "./frame.tsx";

type Wiki = AnswerOf<"get", "/v1/wiki/{slug}">;

const slugOf = (title: string) => (title.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu)?.join("-") ?? "page").slice(0, 100);

const Fields = ({ title, body }: Partial<Wiki>) => (
  <>
    <Field label="Title">
      <input name="title" required maxLength={200} defaultValue={title} />
    </Field>
    <Field label="Text" hint="In Markdown.">
      <textarea name="body" class="tall source" defaultValue={body} />
    </Field>
  </>
);

const columns: Column<ItemOf<"/v1/wiki">>[] = [
  {
    title: "Page",
    show: ({ slug, title }) => (
      <>
        <Link class="clip" href={`/memory/wiki/${slug}`}>
          {title}
        </Link>
        <small class="clip">{slug}</small>
      </>
    ),
  },
  { title: "Revisions", class: figure, show: ({ revision }) => revision },
  { title: "Changed", class: "number muted", show: ({ updatedAt }) => <Time at={updatedAt} /> },
];

export function WikiList() {
  const pages = useList("/v1/wiki", { query: { limit: 50 } });
  const [, navigate] = useLocation();
  const [creating, setCreating] = useState(false);
  async function create({ title = "", body = "" }) {
    const { slug } = await api.post("/v1/wiki", { body: { slug: slugOf(title), title, body } });
    navigate(`/memory/wiki/${slug}`);
  }
  const actions = (
    <Button kind="primary" icon={Plus} onClick={() => setCreating(true)}>
      New page
    </Button>
  );
  const empty = (
    <Empty icon={BookOpen} title="No pages yet">
      <p>Longer notes that you and your agents keep together. Every change is a revision.</p>
    </Empty>
  );
  return (
    <Frame actions={actions}>
      <Listed query={pages} empty={empty}>
        {(items) => <Table items={items} columns={columns} />}
      </Listed>
      {creating && (
        <Dialog title="New page" wide onClose={() => setCreating(false)}>
          <Form action="Create" save={create} onClose={() => setCreating(false)}>
            <Fields />
          </Form>
        </Dialog>
      )}
    </Frame>
  );
}

export function WikiPage({ slug }: { slug: string }) {
  const params = { slug };
  const page = useGet("/v1/wiki/{slug}", { params });
  const [, navigate] = useLocation();
  // The revision that the edit began from, so that a change made meanwhile is not overwritten.
  const [base, setBase] = useState<Wiki>();
  const save = ({ title = "", body = "" }) =>
    api.put("/v1/wiki/{slug}", { params, body: { title, body, baseRevision: base?.revision } });
  const remove = useAction(async () => {
    const text = "All of its revisions go with it.";
    if (!(await ask({ title: "Delete this page?", text, action: "Delete", danger: true }))) return;
    await api.delete("/v1/wiki/{slug}", { params });
    navigate("/memory/wiki");
    queries.removeQueries({ queryKey: ["/v1/wiki/{slug}"] });
  });
  const groups = [
    [{ label: "History", icon: History, run: () => navigate(`/memory/wiki/${slug}/history`) }],
    [{ label: "Delete", icon: Trash2, danger: true, run: () => remove.run() }],
  ];
  const actions = page.data && !base && (
    <>
      <Button icon={Pencil} onClick={() => setBase(page.data)}>
        Edit
      </Button>
      <Menu label="More actions" class="square" groups={groups}>
        <Ellipsis />
      </Menu>
    </>
  );
  return (
    <Page title={page.data?.title ?? slug} parent={{ title: "Wiki", href: "/memory/wiki" }} actions={actions}>
      {base ? (
        <Form action="Save" save={save} onClose={() => setBase(undefined)}>
          <Fields {...base} />
        </Form>
      ) : (
        <Loaded query={page}>
          {({ body, revision, updatedAt }) => (
            <article class="stack wiki">
              <About
                parts={[
                  <Link class="link" href={`/memory/wiki/${slug}/history`}>
                    Revision {revision}
                  </Link>,
                  <Time at={updatedAt} />,
                ]}
              />
              <Markdown text={body} />
            </article>
          )}
        </Loaded>
      )}
    </Page>
  );
}

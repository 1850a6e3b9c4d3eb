import { Brain, Search } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useGet, useList } from "../data/queries.ts";
import { Entries, Entry } from "../ui/entries.tsx";
import { dateTime } from "../ui/format.ts";
import { SearchField, useSettled } from "../ui/search-field.tsx";
import { Empty, Listed, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { Frame } from "./frame.tsx";
import { AddButton, ItemActions } from "./item-actions.tsx";

function Item({ id, source, title, text, metadata, occurredAt, expiresAt }: ItemOf<"/v1/memories">) {
  const when = [<Time at={occurredAt} />, expiresAt && `Until ${dateTime(expiresAt)}`];
  const body = <p class="verbatim">{text}</p>;
  if (source === "wiki")
    return (
      <Entry about={["Wiki", ...when]}>
        <Link class="link" href={`/memory/wiki/${metadata.slug as string}`}>
          {title}
        </Link>
        <p class="excerpt">{text}</p>
      </Entry>
    );
  if (source === "memory" && title) return <Entry about={[`From the file ${title}`, ...when]}>{body}</Entry>;
  // The search gives a claim and a procedure in other words than the ledger keeps.
  const verbatim = source === "memory" || (source === "learning" && metadata.kind !== "procedure");
  const path = source === "memory" ? "/v1/memories/{id}" : "/v1/learnings/{id}";
  return (
    <Entry
      about={[source === "memory" ? "Saved" : "Learned", ...when]}
      actions={<ItemActions path={path} id={id} text={verbatim ? text : undefined} />}
    >
      {body}
    </Entry>
  );
}

const show = (items: ItemOf<"/v1/memories">[]) => (
  <Entries>
    {items.map((item) => (
      <Item key={item.id} {...item} />
    ))}
  </Entries>
);

function Found({ q }: { q: string }) {
  const hits = useGet("/v1/context/search", {
    query: { q, limit: 50, sources: "memory,learning,knowledge_claim,wiki" },
  });
  const none = (
    <Empty icon={Search} title="Nothing matches">
      <p>Try other words. Items that wait for review are not searched.</p>
    </Empty>
  );
  return <Loaded query={hits}>{({ items }) => (items.length > 0 ? show(items) : none)}</Loaded>;
}

export function Memories() {
  const memories = useList("/v1/memories", { query: { limit: 50 } });
  const [typed, setTyped] = useState("");
  const q = useSettled(typed);
  const add = (text: string) => api.post("/v1/memories", { body: { items: [{ text }] } });
  const empty = (
    <Empty icon={Brain} title="Nothing saved yet">
      <p>Tell an agent to remember something, or add it here.</p>
    </Empty>
  );
  return (
    <Frame actions={<AddButton title="Save a memory" save={add} />}>
      <SearchField
        label="Search memory"
        placeholder="Search saved, learned and wiki"
        maxLength={4000}
        onType={setTyped}
      />
      {q ? (
        <Found q={q} />
      ) : (
        <Listed query={memories} empty={empty}>
          {show}
        </Listed>
      )}
    </Frame>
  );
}

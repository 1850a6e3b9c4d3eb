import { Link } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { NoProvider } from "../chat/no-provider.tsx";
import { api } from "../data/api.ts";
import { useAction, useGet, useList } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Entries, Entry, Nothing, Section } from "../ui/entries.tsx";
import { cost, count, plural, words } from "../ui/format.ts";
import { Listed, Loaded } from "../ui/states.tsx";
import { Badge, type Tone } from "../ui/status.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { lastDays } from "./days.ts";

type Cooldown = ItemOf<"/v1/admin/cooldowns">;
interface Model {
  name: string;
  used?: ItemOf<"/v1/admin/usage">;
  cooldown?: Cooldown;
}

function healthOf({ used, cooldown }: Model): [Tone, string] {
  if (cooldown) return cooldown.state === "cooling" ? ["warn", "Cooling down"] : ["bad", "Tried last"];
  if (!used?.requests) return ["none", "Idle"];
  if (used.failures === used.requests) return ["bad", "Failing"];
  return used.failures > used.requests / 10 ? ["warn", "Unsteady"] : ["good", "Healthy"];
}

const total = (title: string, name: "requests" | "failures" | "fallbacks" | "quotaWaits"): Column<Model> => ({
  title,
  class: figure,
  show: ({ used }) => (used ? count(used[name]) : "–"),
});

const columns: Column<Model>[] = [
  {
    title: "Model",
    show: ({ name }) => (
      <Link class="clip" href={`/usage/requests?model=${encodeURIComponent(name)}`}>
        {name}
      </Link>
    ),
  },
  {
    title: "Health",
    show: (model) => (
      <Badge tone={healthOf(model)[0]}>
        <i class="dot" />
        {healthOf(model)[1]}
      </Badge>
    ),
  },
  total("Requests", "requests"),
  total("Failures", "failures"),
  total("As a fallback", "fallbacks"),
  total("Quota waits", "quotaWaits"),
  { title: "Cost", class: figure, show: ({ used }) => cost(used?.costUsd ?? null) },
];

function Cooling({ model, state, until, reason, hint, failures }: Cooldown) {
  const clear = useAction(() => api.delete("/v1/admin/cooldowns", { query: { model } }));
  const ends = (
    <>
      {state === "cooling" ? "Called again" : "Back in its place"} <Time at={until} />
    </>
  );
  return (
    <Entry
      about={[words(reason), failures > 0 && `${plural(failures, "failure")} in a row`, ends]}
      actions={
        <Button aria-label={`Clear ${model}`} busy={clear.busy} onClick={() => clear.run()}>
          Clear
        </Button>
      }
    >
      <strong>{model}</strong>
      {hint && <p class="muted">{hint}</p>}
    </Entry>
  );
}

export function Health() {
  const every = 5000;
  const named = useGet("/v1/choices").data?.models ?? [];
  const usage = useList("/v1/admin/usage", { query: { by: "model", from: lastDays(2)[0], limit: 1000 } }, { every });
  const cooldowns = useList("/v1/admin/cooldowns", {}, { every });
  function models(totals: ItemOf<"/v1/admin/usage">[]): Model[] {
    const names = new Set([...named, ...[...totals, ...(cooldowns.data ?? [])].map(({ model }) => model!)]);
    return [...names].map((name) => ({
      name,
      used: totals.find(({ model }) => model === name),
      cooldown: cooldowns.data?.find(({ model }) => model === name),
    }));
  }
  return (
    <>
      <NoProvider />
      <Section title="Yesterday and today">
        <Loaded query={usage}>{(totals) => <Table items={models(totals)} columns={columns} />}</Loaded>
      </Section>
      <Section title="Cooldowns">
        <Listed query={cooldowns} empty={<Nothing>No model is cooling down.</Nothing>}>
          {(items) => (
            <Entries>
              {items.map((item) => (
                <Cooling key={item.model} {...item} />
              ))}
            </Entries>
          )}
        </Listed>
      </Section>
    </>
  );
}

import { ChartColumn } from "lucide-preact";
import type { ComponentChildren, ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { useList } from "../data/queries.ts";
import { Chart } from "../ui/chart.tsx";
import { Section } from "../ui/entries.tsx";
import { Select } from "../ui/form.tsx";
import { cost, count, percent } from "../ui/format.ts";
import { Facts, Page } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { dayName, lastDays } from "./days.ts";

type Total = ItemOf<"/v1/admin/usage">;

function Breakdown({ by, from }: { by: "model" | "user"; from: string }) {
  const totals = useList("/v1/admin/usage", { query: { by, from, limit: 25 } });
  const field = by === "model" ? "model" : "userId";
  const columns: Column<Total>[] = [
    {
      title: by === "model" ? "Model" : "User",
      show: (total) => (
        <Link class="clip" href={`/usage/requests?${field}=${encodeURIComponent(total[field]!)}`}>
          {total[field]}
        </Link>
      ),
    },
    { title: "Requests", class: figure, show: ({ requests }) => count(requests) },
    { title: "Input", class: figure, show: ({ inputTokens }) => count(inputTokens) },
    { title: "Output", class: figure, show: ({ outputTokens }) => count(outputTokens) },
    { title: "Cache hits", class: figure, show: ({ cacheHitRate }) => percent(cacheHitRate) },
    { title: "Cost", class: "number", show: ({ costUsd }) => cost(costUsd) },
  ];
  return (
    <Section title={`By ${by}`}>
      <Listed query={totals} empty={null}>
        {(items) => <Table items={items} columns={columns} />}
      </Listed>
    </Section>
  );
}

const Plot = (props: ComponentProps<typeof Chart>) => (
  <div class="card">
    <Section title={props.title}>
      <Chart stacked {...props} />
    </Section>
  </div>
);

function Plots({ days, totals }: { days: string[]; totals: Total[] }) {
  const labels = days.map(dayName);
  const byDay = days.map((day) => totals.find((total) => total.day === day));
  const line = (name: string, of: (total: Total) => number | null) => ({
    name,
    values: byDay.map((total) => (total ? of(total) : null)),
  });
  const sum = (name: "costUsd" | "requests" | "inputTokens" | "outputTokens" | "cacheReadTokens") =>
    totals.reduce((all, total) => all + total[name], 0);
  const tokens = [
    line("Cached input", ({ cacheReadTokens }) => cacheReadTokens),
    line("Other input", ({ inputTokens, cacheReadTokens }) => inputTokens - cacheReadTokens),
    line("Output", ({ outputTokens }) => outputTokens),
  ];
  return (
    <>
      <div class="headline">
        <Facts
          of={{
            "Estimated cost": cost(sum("costUsd")),
            Requests: count(sum("requests")),
            Tokens: count(sum("inputTokens") + sum("outputTokens")),
            "Cache hits": percent(sum("inputTokens") ? sum("cacheReadTokens") / sum("inputTokens") : null),
          }}
        />
      </div>
      {sum("costUsd") === 0 && (
        <p class="muted">
          A model without a known price counts as free. Give it a <code>price</code> in the config.
        </p>
      )}
      <Plot title="Tokens" kind="bar" labels={labels} format={count} series={tokens} />
      <div class="columns" style={{ "--column": "20rem" }}>
        <Plot title="Cost" kind="bar" labels={labels} format={cost} series={[line("Cost", ({ costUsd }) => costUsd)]} />
        <Plot
          title="Cache hits"
          kind="area"
          labels={labels}
          format={percent}
          series={[line("Of the input", ({ cacheHitRate }) => cacheHitRate)]}
        />
      </div>
    </>
  );
}

const periods = { "7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days" };

export function Totals({ tabs }: { tabs: ComponentChildren }) {
  const [period, setPeriod] = useState<keyof typeof periods>("30");
  const days = lastDays(Number(period));
  const from = days[0]!;
  const daily = useList("/v1/admin/usage", { query: { by: "day", from } }, { every: 30_000 });
  const empty = (
    <Empty icon={ChartColumn} title="No usage in this period">
      <p>Tokens, cost and cache hits appear here once a model has been called.</p>
    </Empty>
  );
  return (
    <Page title="Usage" actions={<Select aria-label="Period" options={periods} value={period} onChange={setPeriod} />}>
      {tabs}
      <Listed query={daily} empty={empty}>
        {(totals) => (
          <>
            <Plots days={days} totals={totals} />
            <Breakdown by="model" from={from} />
            <Breakdown by="user" from={from} />
          </>
        )}
      </Listed>
    </Page>
  );
}

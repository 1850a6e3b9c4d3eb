import { Split } from "lucide-preact";
import type { ItemOf } from "../../client/index.ts";
import { useGet, useList } from "../data/queries.ts";
import { About, Entries, Entry, Nothing, Section } from "../ui/entries.tsx";
import { Fold } from "../ui/fold.tsx";
import { cost, count, duration } from "../ui/format.ts";
import { Empty, Listed, Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";

type Decision = ItemOf<"/v1/admin/routing/decisions">;

const modes = { shadow: "Advice only", apply: "Applied" };

const comparison: Column<ItemOf<"/v1/admin/routing/report">>[] = [
  {
    title: "Advised",
    show: ({ advised, ran, mode }) => (
      <>
        <span class="clip">{advised}</span>
        <small class="clip">
          {modes[mode]} · {ran === advised ? "It ran" : `${ran ?? "No model"} ran instead`}
        </small>
      </>
    ),
  },
  { title: "Turns", class: "number", show: ({ turns }) => count(turns) },
  { title: "Failed", class: "number", show: ({ failedTurns }) => count(failedTurns) },
  { title: "Median", class: figure, show: ({ medianMs }) => (medianMs === null ? "–" : duration(medianMs)) },
  { title: "Cost", class: figure, show: ({ costUsd }) => cost(costUsd) },
];

const lacking = { images: "Cannot read images", window: "Its window is too small" };
const candidates: Column<Decision["candidates"][number]>[] = [
  {
    title: "Candidate",
    show: ({ model, lacks }) => (
      <>
        <span class="clip">{model}</span>
        {lacks && <small>{lacking[lacks]}</small>}
      </>
    ),
  },
  { title: "Recent failures", class: "number", show: ({ failures, attempts }) => `${failures} of ${attempts}` },
];

function Decided({ advised, baseline, mode, needs, outcome, createdAt, candidates: assessed }: Decision) {
  const needed = (["tools", "images", "code"] as const).filter((need) => needs[need]);
  const about = [
    modes[mode],
    advised === baseline ? "The first choice" : `In place of ${baseline}`,
    outcome.model && `Answered by ${outcome.model}`,
    <Time at={createdAt} />,
  ];
  return (
    <Entry>
      <div class="row between">
        <strong class="clip">{advised}</strong>
        <Status of={outcome.status} />
      </div>
      <About parts={about} />
      <Fold summary={<small>For {[`${count(needs.tokens)} tokens`, ...needed].join(", ")}</small>}>
        <Table items={assessed} columns={candidates} />
      </Fold>
    </Entry>
  );
}

export function Routing() {
  const report = useGet("/v1/admin/routing/report");
  const decisions = useList("/v1/admin/routing/decisions", { query: { newestFirst: "true", limit: 30 } });
  const empty = (
    <Empty icon={Split} title="No routing decisions">
      <p>
        Set <code>routing.adaptive</code> to <code>"shadow"</code> to see which model would be advised for each turn, or
        to <code>"apply"</code> to follow the advice.
      </p>
    </Empty>
  );
  const none = <Nothing>No routed turn has ended in this time.</Nothing>;
  return (
    <Listed query={decisions} empty={empty}>
      {(items) => (
        <>
          <Section title="The last 24 hours">
            <Loaded query={report}>
              {({ items: rows }) => (rows.length > 0 ? <Table items={rows} columns={comparison} /> : none)}
            </Loaded>
          </Section>
          <Section title="Decisions">
            <Entries>
              {items.map((item) => (
                <Decided key={item.turnId} {...item} />
              ))}
            </Entries>
          </Section>
        </>
      )}
    </Listed>
  );
}

import { CalendarClock, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link, Route, Switch } from "wouter-preact";
import { useList } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { AutomationPage, nameOf, NextRun, State } from "./automation.tsx";
import { type Automation, Editor } from "./editor.tsx";
import { describeSchedule } from "./schedule.ts";

const columns: Column<Automation>[] = [
  {
    title: "Automation",
    show: (item) => (
      <>
        <Link class="clip" href={`/automations/${item.id}`}>
          {nameOf(item)}
        </Link>
        <small class="clip">{describeSchedule(item.schedule)}</small>
      </>
    ),
  },
  { title: "Status", show: (item) => <State {...item} /> },
  { title: "Next run", class: `${figure} muted`, show: (item) => <NextRun {...item} /> },
];

function AutomationList() {
  const automations = useList("/v1/automations", { query: { limit: 50 } }, { every: 10_000 });
  const [creating, setCreating] = useState(false);
  const create = (
    <Button kind="primary" icon={Plus} onClick={() => setCreating(true)}>
      New automation
    </Button>
  );
  const empty = (
    <Empty icon={CalendarClock} title="No automations yet">
      <p>Run a prompt on a schedule, and find its answer in your inbox. You can also ask for one in a chat.</p>
    </Empty>
  );
  return (
    <Page title="Automations" actions={create}>
      <Listed query={automations} empty={empty}>
        {(items) => <Table items={items} columns={columns} />}
      </Listed>
      {creating && <Editor onClose={() => setCreating(false)} />}
    </Page>
  );
}

export default function Automations() {
  return (
    <Switch>
      <Route path="/automations/:id">{({ id }) => <AutomationPage id={id} />}</Route>
      <Route component={AutomationList} />
    </Switch>
  );
}

import { Activity, Workflow } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Turn } from "../../client/index.ts";
import { batchTitle, progressOf } from "../chat/batch-card.tsx";
import { titleOf } from "../chat/session-menu.tsx";
import { useList } from "../data/queries.ts";
import { cost, count, elapsed, words } from "../ui/format.ts";
import { Page, Tabs } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Time } from "../ui/time.tsx";

const links = { "/runs": "Turns", "/runs/batches": "Batches" };
const statuses = ["running", "waiting", "queued", "completed", "failed", "cancelled"];

export function TurnList() {
  const [status, setStatus] = useState<Turn["status"]>();
  const turns = useList("/v1/turns", { query: { status, limit: 50 } }, { every: 2000 });
  const empty = (
    <Empty icon={Activity} title={status ? `No ${status} turns` : "No runs yet"}>
      <p>Each message starts a turn. Its model calls, tools and waits appear here.</p>
    </Empty>
  );
  return (
    <Page title="Runs">
      <div class="row between">
        <Tabs links={links} />
        <select
          aria-label="Status"
          onChange={({ currentTarget }) => setStatus((currentTarget.value || undefined) as typeof status)}
        >
          <option value="">Any status</option>
          {statuses.map((each) => (
            <option key={each} value={each}>
              {words(each)}
            </option>
          ))}
        </select>
      </div>
      <Listed query={turns} empty={empty}>
        {(items) => (
          <div class="table">
            <table>
              <thead>
                <tr>
                  <th>Turn</th>
                  <th>Status</th>
                  <th class="number wide-only">Time</th>
                  <th class="number wide-only">Tokens</th>
                  <th class="number wide-only">Cost</th>
                  <th class="number wide-only">Started</th>
                </tr>
              </thead>
              <tbody>
                {items.map((turn) => (
                  <tr key={turn.id}>
                    <td class="main">
                      <Link class="clip" href={`/runs/turns/${turn.id}`}>
                        {turn.input || `A turn of ${turn.agent}`}
                      </Link>
                      <small class="clip">{turn.isTask ? `Task · ${turn.title ?? turn.agent}` : titleOf(turn)}</small>
                    </td>
                    <td>
                      <Status of={turn.status} />
                    </td>
                    <td class="number wide-only">{elapsed(turn.startedAt, turn.endedAt)}</td>
                    <td class="number wide-only">
                      {turn.usage ? count(turn.usage.inputTokens + turn.usage.outputTokens) : "–"}
                    </td>
                    <td class="number wide-only">{cost(turn.costUsd)}</td>
                    <td class="number wide-only muted">
                      <Time at={turn.createdAt} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Listed>
    </Page>
  );
}

export function BatchList() {
  const batches = useList("/v1/batches", { query: { limit: 50 } }, { every: 2000 });
  const empty = (
    <Empty icon={Workflow} title="No batches yet">
      <p>Ask an agent to split a job among subagents, and watch their tasks here.</p>
    </Empty>
  );
  return (
    <Page title="Runs">
      <Tabs links={links} />
      <Listed query={batches} empty={empty}>
        {(items) => (
          <div class="table">
            <table>
              <thead>
                <tr>
                  <th>Batch</th>
                  <th>Status</th>
                  <th class="number wide-only">Time</th>
                  <th class="number wide-only">Started</th>
                </tr>
              </thead>
              <tbody>
                {items.map((batch) => (
                  <tr key={batch.id}>
                    <td class="main">
                      <Link class="clip" href={`/runs/batches/${batch.id}`}>
                        {batchTitle(batch)}
                      </Link>
                      <small class="clip">{progressOf(batch)}</small>
                    </td>
                    <td>
                      <Status of={batch.status} />
                    </td>
                    <td class="number wide-only">{elapsed(batch.createdAt, batch.endedAt)}</td>
                    <td class="number wide-only muted">
                      <Time at={batch.createdAt} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Listed>
    </Page>
  );
}

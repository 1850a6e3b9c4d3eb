// Every figure is read from Postgres when it is asked for, so any API replica answers for the whole installation.
import { endStatus, waitingFor } from "../../schema/turn.ts";
import type { Backend } from "../backend.ts";
import type { Sql } from "../postgres/connect.ts";
import type { Metric, Sample } from "./exposition.ts";
import { liveWorkers } from "./live-workers.ts";

const bounds = ["0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "10", "30", "60", "Infinity"];
const tokenTypes = ["input", "output", "cache_read", "cache_write"];

type Counted = { name: string; label: string; value: number };
type Totals = { model: string; totals: Record<string, number> };

const read = (sql: Sql) =>
  sql.batch([
    sql`select count_ended_turns(${`{${bounds.join()}}`}::text::float8[])`,
    sql<Counted[]>`
      select name, label, value from turn_counts
      union all select status, coalesce(waiting_for, ''), count(*) from turns
        where status in ('queued', 'running', 'waiting') group by status, waiting_for
      union all select 'oldest', 'queued', extract(epoch from now() - min(created_at)) from turns where status = 'queued'
      union all select 'oldest', 'unstarted', extract(epoch from now() - min(started_at)) from turns t
        where status = 'running' and not exists (select from steps where turn_id = t.id)
      union all select 'deliveries', status, count(*) from outbox where status <> 'delivered' group by status
      union all select 'unknown', '', count(*) from tool_calls where status = 'unknown'
      union all select 'workers', '', (${liveWorkers(sql)})`,
    sql<Totals[]>`
      select model, json_build_object('requests', sum(requests), 'failures', sum(failures), 'fallbacks', sum(fallbacks),
        'quota_waits', sum(quota_waits), 'cost', sum(cost_usd), 'input', sum(input_tokens), 'output', sum(output_tokens),
        'cache_read', sum(cache_read_tokens), 'cache_write', sum(cache_write_tokens)) as totals
      from usage_totals where user_id = '' group by model order by model`,
  ]);

const temporalAnswers = ({ link: { client }, temporal: { namespace } }: Backend) =>
  client.connection
    .withDeadline(Date.now() + 2000, () => client.workflowService.describeNamespace({ namespace }))
    .then(Boolean, () => false);

const metric =
  (type: Metric["type"]) =>
  (name: string, help: string, samples: Sample[] | number): Metric => ({
    name: `perdure_${name}`,
    type,
    help,
    samples: typeof samples === "number" ? [{ value: samples }] : samples,
  });
const [counter, gauge, histogram] = [metric("counter"), metric("gauge"), metric("histogram")];

export async function readMetrics(backend: Backend): Promise<Metric[]> {
  const [[, counts, models], temporalUp] = await Promise.all([read(backend.db.sql), temporalAnswers(backend)]);
  const count = (name: string, label = "") =>
    counts.find((row) => row.name === name && row.label === label)?.value ?? 0;
  const by = (key: string, labels: readonly string[], name: string) =>
    labels.map((label) => ({ labels: { [key]: label }, value: count(name, label) }));
  const byModel = (total: string, labels = {}) =>
    models.map(({ model, totals }) => ({ labels: { model, ...labels }, value: totals[total]! }));

  return [
    histogram("first_text_seconds", "From a turn's start to its first text, if its first step has any.", [
      ...bounds.map((bound) => ({
        suffix: "_bucket",
        labels: { le: bound.replace("Infinity", "+Inf") },
        value: count("bucket", bound),
      })),
      { suffix: "_sum", value: count("sum") },
      { suffix: "_count", value: count("bucket", "Infinity") },
    ]),
    counter("turns_ended_total", "Turns that have ended.", by("status", endStatus.options, "ended")),
    counter("model_requests_total", "Attempts at a model.", byModel("requests")),
    counter("model_failures_total", "Attempts that failed.", byModel("failures")),
    counter("fallbacks_total", "Answers that this model gave in another's place.", byModel("fallbacks")),
    counter("quota_waits_total", "Times that a turn was parked for a quota.", byModel("quota_waits")),
    counter(
      "tokens_total",
      "Tokens that providers reported. Input includes cache reads and writes.",
      tokenTypes.flatMap((type) => byModel(type, { type })),
    ),
    counter("cost_usd_total", "Cost in US dollars, where the price is known.", byModel("cost")),
    gauge("running_turns", "Turns that are active and not parked.", count("running")),
    gauge("queued_turns", "Turns behind another in their session.", count("queued")),
    gauge("parked_turns", "Turns that wait and hold no worker.", by("waiting_for", waitingFor.options, "waiting")),
    gauge("oldest_queued_turn_seconds", "Age of the oldest turn behind another.", count("oldest", "queued")),
    gauge(
      "oldest_unstarted_turn_seconds",
      "Longest that a turn has waited for a worker.",
      count("oldest", "unstarted"),
    ),
    gauge("live_workers", "Workers seen in the last 15 seconds.", count("workers")),
    gauge("temporal_up", "Whether Temporal answers this replica.", Number(temporalUp)),
    gauge("pending_deliveries", "Deliveries that are still being tried.", count("deliveries", "pending")),
    gauge("failed_deliveries", "Deliveries that were given up, and not replayed.", count("deliveries", "failed")),
    gauge("unknown_outcomes", "Tool calls that may or may not have taken effect.", count("unknown")),
  ];
}

import { useQuery } from "@tanstack/preact-query";
import { CircleStop } from "lucide-preact";
import { BatchCard } from "../chat/batch-card.tsx";
import { Wait } from "../chat/live.tsx";
import { api } from "../data/api.ts";
import { useAction } from "../data/queries.ts";
import { Markdown } from "../text/markdown.tsx";
import { Button } from "../ui/button.tsx";
import { cost, count, dateTime, elapsed } from "../ui/format.ts";
import { Facts, Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Problem, Status } from "../ui/status.tsx";
import { RunLinks } from "./run-links.tsx";
import { Spans, spansOf } from "./spans.tsx";

/** The turn comes first, so that the lists of one that has ended are whole. */
async function readRun(id: string) {
  const turn = await api.get("/v1/turns/{id}", { params: { id } });
  const [requests, calls, waits, batches] = await Promise.all([
    Array.fromAsync(api.list("/v1/model-requests", { query: { turnId: id } })),
    Array.fromAsync(api.list("/v1/turns/{id}/tool-calls", { params: { id } })),
    Array.fromAsync(api.list("/v1/turns/{id}/waits", { params: { id } })),
    Array.fromAsync(api.list("/v1/batches", { query: { turnId: id } })),
  ]);
  return { turn, requests, calls, waits, batches, readAt: Date.now() };
}

export function TurnPage({ id }: { id: string }) {
  const run = useQuery({
    queryKey: ["run", id],
    queryFn: () => readRun(id),
    refetchInterval: ({ state: { data } }) =>
      data && [data.turn, ...data.batches].some(({ endedAt }) => !endedAt) && 1000,
  });
  const cancel = useAction(() => api.cancel(id));
  const actions = run.data && (
    <>
      <RunLinks {...run.data.turn} />
      {!run.data.turn.endedAt && (
        <Button icon={CircleStop} busy={cancel.busy} onClick={() => cancel.run()}>
          Stop
        </Button>
      )}
    </>
  );
  return (
    <Page title="Turn" parent={{ title: "Runs", href: "/runs" }} actions={actions}>
      <Loaded query={run}>
        {({ turn, batches, ...parts }) => {
          const costs = parts.requests.flatMap(({ costUsd }) => costUsd ?? []);
          const { usage } = turn;
          return (
            <>
              <Facts
                of={{
                  Status: <Status of={turn.status} />,
                  Agent: turn.agent,
                  Time: elapsed(turn.startedAt, turn.endedAt),
                  Tokens: usage ? `${count(usage.inputTokens)} in, ${count(usage.outputTokens)} out` : "–",
                  Cost: cost(costs.length > 0 ? costs.reduce((sum, each) => sum + each) : null),
                  Started: dateTime(turn.createdAt),
                }}
              />
              <Wait turn={turn} />
              {turn.error && <Problem>{turn.error.message}</Problem>}
              <section class="stack tight">
                <h2>Timeline</h2>
                <Spans spans={spansOf(parts)} />
              </section>
              {batches.map((batch) => (
                <BatchCard key={batch.id} batch={batch} />
              ))}
              {turn.text && (
                <section class="stack tight">
                  <h2>Answer</h2>
                  <Markdown text={turn.text} />
                </section>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

import { RotateCw, CircleStop } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { batchTitle, progressOf } from "../chat/batch-card.tsx";
import { api } from "../data/api.ts";
import { useAction, useGet } from "../data/queries.ts";
import { Markdown } from "../text/markdown.tsx";
import { Button } from "../ui/button.tsx";
import { dateTime, elapsed } from "../ui/format.ts";
import { Facts, Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Problem, Status } from "../ui/status.tsx";
import { type Task, TaskGraph } from "./graph.tsx";
import { RunLinks } from "./run-links.tsx";

const TaskDetails = ({ task }: { task: Task }) => (
  <section class="card stack" aria-label={`Task ${task.key}`}>
    <div class="row wrap">
      <h2 class="clip">{task.key}</h2>
      <Status of={task.status} />
      <span class="grow" />
      <div class="row">
        {task.turnId && (
          <Link class="button plain" href={`/runs/turns/${task.turnId}`}>
            Timeline
          </Link>
        )}
        {task.sessionId && (
          <Link class="button plain" href={`/chat/${task.sessionId}`}>
            Conversation
          </Link>
        )}
      </div>
    </div>
    <p class="muted verbatim">{task.prompt}</p>
    {task.dependsOn.length > 0 && <small>After {task.dependsOn.join(", ")}</small>}
    {task.error && <Problem>{task.error.message}</Problem>}
    {task.text && <Markdown text={task.text} />}
  </section>
);

export default function BatchPage({ id }: { id: string }) {
  const params = { id };
  const query = useGet(
    "/v1/batches/{id}",
    { params },
    { every: ({ endedAt, tasks }) => !endedAt && 700 + tasks.length * 4 },
  );
  const [chosen, setChosen] = useState<string>();
  const cancel = useAction(() => api.post("/v1/batches/{id}/cancel", { params }));
  const retry = useAction(() => api.post("/v1/batches/{id}/retry", { params }));
  const { data } = query;
  const actions = data && (
    <>
      <RunLinks {...data} />
      {!data.endedAt && (
        <Button icon={CircleStop} busy={cancel.busy} onClick={() => cancel.run()}>
          Stop
        </Button>
      )}
      {data.endedAt && data.status !== "completed" && (
        <Button icon={RotateCw} busy={retry.busy} onClick={() => retry.run()}>
          Retry
        </Button>
      )}
    </>
  );
  return (
    <Page title={data ? batchTitle(data) : "Batch"} parent={{ title: "Runs", href: "/runs/batches" }} actions={actions}>
      <Loaded query={query}>
        {(batch) => {
          const task = batch.tasks.find(({ key }) => key === chosen) ?? batch.tasks[0]!;
          return (
            <>
              <Facts
                of={{
                  Status: <Status of={batch.status} />,
                  Tasks: progressOf(batch),
                  Time: elapsed(batch.createdAt, batch.endedAt),
                  Started: dateTime(batch.createdAt),
                }}
              />
              <TaskGraph tasks={batch.tasks} chosen={task.key} onChoose={setChosen} />
              <TaskDetails task={task} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

import { Layers, Trash2 } from "lucide-preact";
import { Link, useLocation } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction, useList } from "../data/queries.ts";
import { IconButton } from "../ui/button.tsx";
import { cost } from "../ui/format.ts";
import { Facts, Page } from "../ui/page.tsx";
import { Empty, Listed, Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { Frame } from "./frame.tsx";
import { Items, Progress, progressOf, useJob } from "./job.tsx";

const columns: Column<ItemOf<"/v1/media-jobs">>[] = [
  {
    title: "Prompt",
    show: ({ id, title }) => (
      <Link class="clip" href={`/gallery/jobs/${id}`}>
        {title}
      </Link>
    ),
  },
  { title: "Status", show: ({ status }) => <Status of={status} /> },
  { title: "Made", class: figure, show: progressOf },
  { title: "Cost", class: figure, show: ({ costUsd }) => cost(costUsd) },
  { title: "Started", class: `${figure} muted`, show: ({ createdAt }) => <Time at={createdAt} /> },
];

const none = (
  <Empty icon={Layers} title="No jobs yet">
    <p>Each request for images or videos is a job, which goes on when you close this page.</p>
  </Empty>
);

export const JobList = () => (
  <Frame>
    <Listed query={useList("/v1/media-jobs", { query: { limit: 50 } }, { every: 3000 })} empty={none}>
      {(jobs) => <Table items={jobs} columns={columns} />}
    </Listed>
  </Frame>
);

export function JobPage({ id }: { id: string }) {
  const query = useJob(id);
  const [, navigate] = useLocation();
  const remove = useAction(async () => {
    await api.delete("/v1/media-jobs/{id}", { params: { id } });
    navigate("/gallery/jobs");
    // Or this page, which has not gone yet, would ask for the job again.
    await new Promise(requestAnimationFrame);
  });
  const actions = query.data?.endedAt && (
    <IconButton label="Delete the job, and keep its files" icon={Trash2} onClick={() => remove.run()} />
  );
  return (
    <Page title={query.data?.title ?? "Job"} parent={{ title: "Jobs", href: "/gallery/jobs" }} actions={actions}>
      <Loaded query={query}>
        {(job) => (
          <>
            <Facts of={{ Model: job.model, Cost: cost(job.costUsd), Started: <Time at={job.createdAt} /> }} />
            <Progress job={job} />
            <Items items={job.items} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

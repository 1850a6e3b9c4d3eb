import { RotateCw } from "lucide-preact";
import type { AnswerOf, ItemOf } from "../../client/types.ts";
import { api } from "../data/api.ts";
import { useAction, useGet } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { ask } from "../ui/dialog.tsx";
import { plural } from "../ui/format.ts";
import { Status } from "../ui/status.tsx";
import { Tile } from "./tile.tsx";

type Job = AnswerOf<"get", "/v1/media-jobs/{id}">;
type JobItem = Job["items"][number];

export const useJob = (id: string) =>
  useGet("/v1/media-jobs/{id}", { params: { id } }, { every: ({ status }) => status === "running" && 1000 });

const totalOf = ({ counts }: ItemOf<"/v1/media-jobs">) => Object.values(counts).reduce((sum, each) => sum + each, 0);

export const progressOf = (job: ItemOf<"/v1/media-jobs">): string =>
  `${job.counts.completed ?? 0} of ${plural(totalOf(job), job.kind)}`;

export function Progress({ job }: { job: Job }) {
  const { failed = 0, cancelled = 0, unknown = 0, completed = 0 } = job.counts;
  const params = { id: job.id };
  const cancel = useAction(() => api.post("/v1/media-jobs/{id}/cancel", { params }));
  const retry = useAction(async (includeUnknown: boolean) => {
    const text = `${plural(unknown, "request")} gave no answer. The provider may have charged for that, and would charge again.`;
    if (includeUnknown && !(await ask({ title: "Send again?", text, action: "Send again" }))) return;
    await api.post("/v1/media-jobs/{id}/retry", { params, body: { includeUnknown } });
  });
  return (
    <div class="stack tight">
      <div class="row wrap">
        <Status of={job.status} />
        <span class="grow muted media-count">{progressOf(job)}</span>
        {failed + cancelled > 0 && (
          <Button icon={RotateCw} busy={retry.busy} onClick={() => retry.run(false)}>
            Retry {failed + cancelled}
          </Button>
        )}
        {unknown > 0 && <Button onClick={() => retry.run(true)}>Retry unknown too</Button>}
        {job.status === "running" && (
          <Button busy={cancel.busy} onClick={() => cancel.run()}>
            Cancel
          </Button>
        )}
      </div>
      {job.status === "running" && job.items.length > 1 && (
        <progress class="media-progress" aria-label="Progress" value={completed} max={totalOf(job)} />
      )}
    </div>
  );
}

function Made({ id }: { id: string }) {
  const { data, error } = useGet("/v1/media/{id}", { params: { id } });
  if (data) return <Tile file={data} />;
  return (
    <div class="tile">
      <span class="tile-face">{error && <small>{error.message}</small>}</span>
    </div>
  );
}

export const Items = ({ items }: { items: JobItem[] }) => (
  <div class="tiles">
    {items.map(({ id, mediaId, status, error, prompt }) =>
      mediaId ? (
        <Made key={id} id={mediaId} />
      ) : (
        <div key={id} class="tile">
          <div class="tile-face unmade">
            <Status of={status === "completed" ? "deleted" : status} />
            {error && <small title={error}>{error}</small>}
          </div>
          <span class="clip">{prompt}</span>
        </div>
      ),
    )}
  </div>
);

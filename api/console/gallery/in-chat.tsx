import { Link } from "wouter-preact";
import type { ToolProps } from "../chat/tool-views.tsx";
import { Loaded } from "../ui/states.tsx";
import { Items, Progress, useJob } from "./job.tsx";

const maxShown = 6;

/** The job that a call started, kept current. */
export default function JobInChat({ result }: ToolProps) {
  const id = /"jobId":"([\w-]+)"/.exec(result.output)?.[1] ?? "unknown";
  const query = useJob(id);
  if (query.error && "status" in query.error && query.error.status === 404) {
    return <p class="muted">This job was deleted, or is someone else's.</p>;
  }
  return (
    <div class="card stack">
      <Loaded query={query}>
        {(job) => (
          <>
            <Progress job={job} />
            <Items items={job.items.slice(0, maxShown)} />
            {job.items.length > maxShown && (
              <Link class="link" href={`/gallery/jobs/${id}`}>
                See all {job.items.length}
              </Link>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

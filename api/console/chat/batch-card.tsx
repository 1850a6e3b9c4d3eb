import { ChevronRight, Workflow } from "lucide-preact";
import { Link } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { words } from "../ui/format.ts";
import { Status } from "../ui/status.tsx";

type Batch = ItemOf<"/v1/batches">;

export const batchTitle = ({ kind }: Batch): string => (kind === "mention" ? "Specialist" : words(kind));

export const progressOf = ({ counts }: Batch): string =>
  `${counts.completed ?? 0} of ${Object.values(counts).reduce((sum, each) => sum + each, 0)} done`;

export const BatchCard = ({ batch }: { batch: Batch }) => (
  <Link class="card row batch-card" href={`/runs/batches/${batch.id}`}>
    <Workflow />
    <span class="grow clip">
      {batchTitle(batch)} <span class="muted">· {progressOf(batch)}</span>
    </span>
    <Status of={batch.status} />
    <ChevronRight />
  </Link>
);

import { Download, Hourglass, type LucideIcon, Sparkle } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ItemOf } from "../../client/index.ts";
import { waitTitles } from "../chat/live.tsx";
import { InputView, subjectOf, viewOf } from "../chat/tool-views.tsx";
import { download, fetchBlob } from "../data/files.ts";
import { useAction } from "../data/queries.ts";
import { Code } from "../text/code.tsx";
import { Button } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { cost, count, dateTime, duration, words } from "../ui/format.ts";
import { Facts } from "../ui/page.tsx";
import { type Tone, toneOf } from "../ui/status.tsx";

interface Span {
  key: string;
  icon: LucideIcon;
  title: string;
  note: string;
  tone: Tone;
  start: number;
  end: number;
  costUsd?: number | null;
  details: ComponentChildren;
}

function ofRequest(request: ItemOf<"/v1/model-requests">, now: number): Span {
  const { id, model, purpose, reason, running, fallback, usage, costUsd, firstOutputMs, error, hint } = request;
  const start = Date.parse(request.createdAt);
  const amount = (tokens?: number | null) => (tokens == null ? "–" : count(tokens));
  return {
    key: id,
    icon: Sparkle,
    title: model,
    note: [reason && words(reason), fallback && "Fallback", purpose !== "answer" && words(purpose)]
      .filter(Boolean)
      .join(" · "),
    tone: reason === "interrupted" ? "none" : reason ? "bad" : "busy",
    start,
    end: running ? now : start + (request.durationMs ?? 0),
    costUsd,
    details: (
      <>
        <Facts
          of={{
            Step: request.step ?? "–",
            "First output": firstOutputMs === null ? "–" : duration(firstOutputMs),
            "Input tokens": amount(usage?.inputTokens),
            "From the cache": amount(usage?.cacheReadTokens),
            "Output tokens": amount(usage?.outputTokens),
            Cost: cost(costUsd),
          }}
        />
        {error && <Code compact title="The provider said" text={error} />}
        {hint && <p class="muted">{hint}</p>}
      </>
    ),
  };
}

function WholeOutput({ blobId }: { blobId: string }) {
  const { run, busy } = useAction(async () => download(await fetchBlob(blobId), "output.txt"));
  return (
    <div>
      <Button icon={Download} busy={busy} onClick={() => run()}>
        Download the whole output
      </Button>
    </div>
  );
}

function ofCall(call: ItemOf<"/v1/turns/{id}/tool-calls">, now: number): Span {
  const { id, name, input, status, output, blobId, startedAt, finishedAt } = call;
  const end = finishedAt ? Date.parse(finishedAt) : now;
  return {
    ...viewOf(name),
    key: id,
    note: [status !== "ok" && words(status), subjectOf(name, input)].filter(Boolean).join(" · "),
    tone: status === "running" ? "good" : toneOf(status),
    start: startedAt ? Date.parse(startedAt) : end,
    end,
    details: (
      <>
        <InputView name={name} input={input} />
        {output !== null && <Code compact title="Output" text={output} />}
        {blobId && <WholeOutput blobId={blobId} />}
      </>
    ),
  };
}

const ofWait = ({ waitingFor, startedAt, endedAt, until }: ItemOf<"/v1/turns/{id}/waits">, now: number): Span => ({
  key: startedAt,
  icon: Hourglass,
  title: waitTitles[waitingFor],
  note: "",
  tone: "warn",
  start: Date.parse(startedAt),
  end: endedAt ? Date.parse(endedAt) : now,
  details: <Facts of={{ From: dateTime(startedAt), "At most until": dateTime(until) }} />,
});

interface Parts {
  requests: Parameters<typeof ofRequest>[0][];
  calls: Parameters<typeof ofCall>[0][];
  waits: Parameters<typeof ofWait>[0][];
  readAt: number;
}

export const spansOf = ({ requests, calls, waits, readAt }: Parts): Span[] =>
  [
    ...requests.map((each) => ofRequest(each, readAt)),
    ...waits.map((each) => ofWait(each, readAt)),
    ...calls.map((each) => ofCall(each, readAt)),
  ].toSorted((a, b) => a.start - b.start);

/** A row for each span, with a bar on their common time axis. */
export function Spans({ spans }: { spans: Span[] }) {
  if (!spans[0]) return <p class="muted">No model or tool has been called.</p>;
  const from = spans[0].start;
  const total = Math.max(1, ...spans.map(({ end }) => end - from));
  const share = (ms: number) => `${(ms / total) * 100}%`;
  return (
    <ol class="spans">
      {spans.map(({ key, icon: Icon, title, note, tone, start, end, costUsd, details }) => (
        <li key={key} class={`tone-${tone}`}>
          <Fold
            summary={
              <>
                <Icon />
                <span class="clip label">
                  <strong>{title}</strong> {note}
                </span>
                <span class="track">
                  <i style={{ left: share(start - from), width: share(end - start) }} />
                </span>
                <span class="figure">{duration(end - start)}</span>
                <span class="figure wide-only">{costUsd == null ? "" : cost(costUsd)}</span>
              </>
            }
          >
            {details}
          </Fold>
        </li>
      ))}
    </ol>
  );
}

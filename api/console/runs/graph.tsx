import { Graph, layout } from "@dagrejs/dagre";
import { useMemo } from "preact/hooks";
import type { AnswerOf } from "../../client/index.ts";
import { elapsed, words } from "../ui/format.ts";
import { toneOf } from "../ui/status.tsx";

export type Task = AnswerOf<"get", "/v1/batches/{id}">["tasks"][number];

const size = { width: 184, height: 58 };
/** Laying out more would hold the page up, and nobody could follow the lines. */
const maxEdges = 300;

function arrange(tasks: Task[]) {
  const edges = tasks.flatMap(({ dependsOn }, to) => dependsOn.map((key) => ({ key, to })));
  if (edges.length === 0 || edges.length > maxEdges) return undefined;
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 18, ranksep: 64, marginy: 12 });
  const places = new Map(tasks.map(({ key }, index) => [key, String(index)]));
  for (const place of places.values()) graph.setNode(place, { ...size });
  for (const { key, to } of edges) graph.setEdge(places.get(key)!, String(to), {});
  layout(graph);
  const at = (place: string | number) => graph.node(String(place)) as { x: number; y: number };
  const lines = edges.map(({ key, to }) => {
    const [a, b] = [at(places.get(key)!), at(to)];
    const { points } = graph.edge(places.get(key)!, String(to)) as { points: { x: number; y: number }[] };
    // The odd points lie between the columns, and the even ones lead round the tasks in a column.
    const round = points.slice(1, -1).filter((_, index) => index % 2 === 1);
    const stops = [a, ...round, b];
    const half = size.width / 2;
    const curves = stops.slice(1).map(({ x, y }, index) => {
      const before = stops[index]!;
      const middle = (before.x + x) / 2;
      return `L${before.x + half} ${before.y}C${middle} ${before.y} ${middle} ${y} ${x - half} ${y}`;
    });
    return { to, path: `M${a.x + half} ${a.y}${curves.join("")}` };
  });
  const { width, height } = graph.graph() as typeof size;
  return {
    width,
    height,
    lines,
    corner: (index: number) => ({ left: at(index).x - size.width / 2, top: at(index).y - size.height / 2 }),
  };
}

/** The tasks, each to the right of those that it depends on. Without dependencies they are a grid. */
export function TaskGraph({
  tasks,
  chosen,
  onChoose,
}: {
  tasks: Task[];
  chosen?: string;
  onChoose: (key: string) => void;
}) {
  const plan = useMemo(() => arrange(tasks), [tasks.length]);
  return (
    <div class="graph" role="group" aria-label="Tasks">
      <div class={plan ? "placed" : "grid"} style={plan && { width: plan.width, height: plan.height }}>
        {plan && (
          <svg width={plan.width} height={plan.height} aria-hidden>
            {plan.lines.map(({ to, path }) => (
              <path key={path} d={path} class={tasks[to]!.status === "running" ? "flowing" : ""} />
            ))}
          </svg>
        )}
        {tasks.map(({ key, status, startedAt, endedAt }, index) => (
          <button
            key={key}
            type="button"
            class={`node tone-${toneOf(status)}`}
            style={plan && { ...size, ...plan.corner(index) }}
            aria-pressed={key === chosen}
            onClick={() => onChoose(key)}
          >
            <strong class="clip">{key}</strong>
            <small class={`row tone-${toneOf(status)}`}>
              <i class="dot" /> <span class="grow">{words(status)}</span> {startedAt && elapsed(startedAt, endedAt)}
            </small>
          </button>
        ))}
      </div>
    </div>
  );
}

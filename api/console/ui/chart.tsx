import "./chart.css";
import { useState } from "preact/hooks";
import { ticksFor } from "./chart-scale.ts";

interface Props {
  /** Its name for screen readers. */
  title: string;
  kind: "bar" | "line" | "area";
  labels: string[];
  /** A value for each label. Null is a gap. */
  series: { name: string; values: (number | null)[] }[];
  /** Bars lie on top of each other, not side by side. */
  stacked?: boolean;
  format?: (value: number) => string;
}

const plain = (value: number) =>
  value.toLocaleString("en", { notation: Math.abs(value) < 1e4 ? "standard" : "compact", maximumSignificantDigits: 4 });
const colour = (index: number) => `series-${index % 6}`;

/** Fills its container's width. The pointer or the arrow keys show a label's values. */
export function Chart({ title, kind, labels, series, stacked, format = plain }: Props) {
  const [at, setAt] = useState<number>();
  const marks = labels.flatMap((_, column) => {
    const piles = [0, 0];
    return series.flatMap(({ values }, index) => {
      const value = values[column] ?? null;
      if (value === null) return [];
      const from = stacked && kind === "bar" ? piles[Number(value < 0)]! : 0;
      return [{ column, index, value, from, to: (piles[Number(value < 0)] = from + value) }];
    });
  });
  const ticks = ticksFor(marks.map(({ to }) => to));
  const x = (column: number) => ((column + 0.5) / labels.length) * 100;
  const y = (value: number) => ((ticks.at(-1)! - value) / (ticks.at(-1)! - ticks[0]!)) * 100;
  const slot = Math.min(70 / labels.length, 12);
  const width = stacked ? slot : slot / series.length;
  const every = Math.ceil(labels.length / 6);
  const point = (column: number) => setAt(Math.max(Math.min(column, labels.length - 1), 0));

  const bar = ({ column, index, from, to }: (typeof marks)[number]) => (
    <rect
      class={colour(index)}
      x={x(column) - slot / 2 + (stacked ? 0 : index * width)}
      y={y(Math.max(from, to))}
      width={width}
      height={Math.abs(y(from) - y(to))}
    />
  );
  function line(_: unknown, index: number) {
    const own = marks.filter((mark) => mark.index === index);
    // Neighbours are as far apart in `own` as in the chart, unless a gap lies between them.
    const stretches = Map.groupBy(own, ({ column }, place) => column - place);
    return [...stretches.values()].map((stretch) => {
      const points = stretch.map(({ column, to }) => `${x(column)},${y(to)}`);
      const dotted = stretch.map(({ column }) => labels.length <= 31 || stretch.length === 1 || column === at);
      const corners = [stretch.at(-1)!, stretch[0]!].map(({ column }) => `${x(column)},${y(0)}`);
      return (
        <g class={colour(index)}>
          {kind === "area" && <polygon points={[...points, ...corners].join(" ")} />}
          <polyline points={points.join(" ")} />
          <path d={points.map((each, place) => (dotted[place] ? `M${each}h0` : "")).join("")} />
        </g>
      );
    });
  }
  return (
    <figure class="chart">
      <div class="chart-values" aria-hidden>
        {ticks.map((tick) => (
          <span key={tick}>{format(tick)}</span>
        ))}
      </div>
      <div
        class="chart-plot"
        tabIndex={0}
        role="group"
        aria-label={`${title}. The arrow keys read its values.`}
        onPointerMove={({ clientX, currentTarget }) => {
          const box = currentTarget.getBoundingClientRect();
          point(Math.floor(((clientX - box.left) / box.width) * labels.length));
        }}
        onPointerLeave={() => setAt(undefined)}
        onFocus={() => point(at ?? labels.length)}
        onBlur={() => setAt(undefined)}
        onKeyDown={({ key }) => /^Arrow(Left|Right)$/.test(key) && point((at ?? 0) + (key === "ArrowLeft" ? -1 : 1))}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
          {at !== undefined && <rect x={x(at - 0.5)} width={100 / labels.length} height={100} />}
          {ticks.map((tick) => (
            <line key={tick} x2={100} y1={y(tick)} y2={y(tick)} />
          ))}
          {kind === "bar" ? marks.map(bar) : series.map(line)}
        </svg>
        <div aria-live="polite">
          {at !== undefined && (
            <div
              class="chart-tip"
              style={x(at) > 50 ? { right: `${100 - x(at - 0.5)}%` } : { left: `${x(at + 0.5)}%` }}
            >
              <strong>{labels[at]}</strong>
              {!marks.some(({ column }) => column === at) && <span class="muted">No data</span>}
              {marks
                .filter(({ column }) => column === at)
                .map(({ index, value }) => (
                  <span key={index} class="row">
                    <i class={colour(index)} /> <span class="grow clip muted">{series[index]!.name}</span>
                    {format(value)}
                  </span>
                ))}
            </div>
          )}
        </div>
      </div>
      <div class="chart-labels" aria-hidden style={{ "--width": `${(every / labels.length) * 100}%` }}>
        {labels.map(
          (label, column) =>
            column % every === every >> 1 && (
              <span key={column} class="clip" style={{ left: `${x(column)}%` }}>
                {label}
              </span>
            ),
        )}
      </div>
      {series.length > 1 && (
        <figcaption class="row wrap">
          {series.map(({ name }, index) => (
            <span key={index} class="row">
              <i class={colour(index)} /> <span class="clip">{name}</span>
            </span>
          ))}
        </figcaption>
      )}
    </figure>
  );
}

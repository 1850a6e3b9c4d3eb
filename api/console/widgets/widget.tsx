import "./widgets.css";
import type { ComponentChildren } from "preact";
import type { Widget } from "../../../schema/widget.ts";
import { Chart } from "../ui/chart.tsx";
import { HtmlFrame } from "./html-frame.tsx";

type View = Widget["view"];

/** One format for a column's numbers, so that amounts line up. No digit is rounded away. */
function formatOf(cells: unknown[]): (value: number) => string {
  const numbers = cells.filter((cell) => typeof cell === "number");
  const decimals = Math.max(0, ...numbers.map((each) => String(each).split(".")[1]?.length ?? 0));
  // Years read wrongly with a separator, so only a column of larger numbers gets one.
  const useGrouping = numbers.some((each) => Math.abs(each) >= 3000);
  const digits =
    decimals > 0 && decimals <= 2
      ? { minimumFractionDigits: decimals, maximumFractionDigits: 20 }
      : { maximumSignificantDigits: 15 };
  return (value) => value.toLocaleString("en", { useGrouping, ...digits });
}

function Table({ title, columns, rows }: View["table"] & { title: string }) {
  const kinds = columns.map((_, at) => (rows.some((row) => typeof row[at] === "number") ? "number" : undefined));
  const formats = columns.map((_, at) => formatOf(rows.map((row) => row[at])));
  return (
    <div class="table" tabIndex={0} role="group" aria-label={title}>
      <table>
        <thead>
          <tr>
            {columns.map((name, at) => (
              <th key={at} class={kinds[at]}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, at) => (
                <td key={at} class={kinds[at]}>
                  {typeof cell === "number" ? formats[at]!(cell) : cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface Props {
  title: string;
  view: View;
  actions: ComponentChildren;
  children?: ComponentChildren;
}

export const WidgetCard = ({ title, view: { chart, table, html }, actions, children }: Props) => (
  <article class="card stack tight widget" aria-label={title}>
    <div class="row">
      <h2 class="grow clip">{title}</h2>
      {actions}
    </div>
    {chart && <Chart title={title} {...chart} />}
    {table && <Table title={title} {...table} />}
    {html && <HtmlFrame title={title} html={html} />}
    {children}
  </article>
);

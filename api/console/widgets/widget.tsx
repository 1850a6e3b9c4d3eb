import "./widgets.css";
import type { ComponentChildren } from "preact";
import type { Widget } from "../../../schema/widget.ts";
import { Chart } from "../ui/chart.tsx";
import { HtmlFrame } from "./html-frame.tsx";

type View = Widget["view"];

/** Years and ids read wrongly with a separator. */
const shown = (cell: string | number | null) =>
  typeof cell === "number" && Math.abs(cell) >= 10_000 ? cell.toLocaleString("en", { maximumFractionDigits: 6 }) : cell;

function Table({ title, columns, rows }: View["table"] & { title: string }) {
  const kinds = columns.map((_, at) => (rows.some((row) => typeof row[at] === "number") ? "number" : undefined));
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
                  {shown(cell)}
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

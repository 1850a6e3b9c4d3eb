import "./widgets.css";
import type { ComponentChildren } from "preact";
import type { Widget } from "../../../schema/widget.ts";
import { Chart } from "../ui/chart.tsx";
import { HtmlFrame } from "./html-frame.tsx";

type View = Widget["view"];

function Table({ title, columns, rows }: View["table"] & { title: string }) {
  const kinds = columns.map((_, at) => (rows.some((row) => typeof row[at] === "number") ? "number" : undefined));
  // Years read wrongly with a separator, so only a column of larger numbers gets one.
  const grouped = columns.map((_, at) => rows.some((row) => typeof row[at] === "number" && Math.abs(row[at]) >= 3000));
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
                  {grouped[at] ? cell?.toLocaleString("en", { maximumSignificantDigits: 15 }) : cell}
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

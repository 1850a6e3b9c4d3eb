import type { ComponentChildren } from "preact";

export interface Column<Item> {
  title: string;
  show: (item: Item) => ComponentChildren;
  class?: string;
  /** The title is only for screen readers. */
  untitled?: boolean;
}

/** A right-aligned column that a phone leaves out. */
export const figure = "number wide-only";

/** The first column takes the spare width, and a link in it covers the row. */
export const Table = <Item extends object>({ items, columns }: { items: Item[]; columns: Column<Item>[] }) => (
  <div class="table">
    <table>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.title} class={column.class}>
              {column.untitled ? <span class="unseen">{column.title}</span> : column.title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item, row) => (
          <tr key={"id" in item ? item.id : row}>
            {columns.map((column, index) => (
              <td key={column.title} class={index === 0 ? "main" : column.class}>
                {column.show(item)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

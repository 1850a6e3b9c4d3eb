import { z } from "zod";
import { id, time } from "./common.ts";

const label = z.string().max(200);

const chart = z
  .strictObject({
    kind: z.enum(["bar", "line", "area"]),
    labels: z.array(label).min(1).max(500),
    series: z
      .array(z.strictObject({ name: label, values: z.array(z.number().min(-1e18).max(1e18).nullable()).max(500) }))
      .min(1)
      .max(6),
    stacked: z.boolean().optional(),
  })
  .refine(({ labels, series }) => series.every(({ values }) => values.length === labels.length), {
    path: ["series"],
    error: "Give each series one value for each label, with null for a gap",
  });

const table = z
  .strictObject({
    columns: z.array(label).min(1).max(20),
    rows: z.array(z.array(z.union([z.string().max(1000), z.number(), z.null()])).max(20)).max(500),
  })
  .refine(({ columns, rows }) => rows.every((row) => row.length === columns.length), {
    path: ["rows"],
    error: "Give each row one cell for each column",
  });

const html = z
  .string()
  .min(1)
  .max(100_000)
  .describe(
    "HTML, CSS and SVG. Scripts, links and remote files do not work. For both themes, use the CSS variables --text, --muted, --accent, --line, --sunken, --good, --bad and --warn.",
  );

const views = z.object({ chart, table, html }).partial().shape;
export const viewsIn = <Given extends object>(given: Given) =>
  Object.entries(given).filter(([field, value]) => field in views && value !== undefined);

const fields = z.strictObject({ title: label.trim().min(1), ...views });
const source = z.string().max(4000).describe("How to get fresh data for it: the files, commands or tools to use.");
const oneView = "Give exactly one of chart, table and html";
const hasView = (given: object) => viewsIn(given).length === 1;

export const shownWidget = fields.extend({ source: source.optional() }).refine(hasView, oneView);
export type ShownWidget = z.infer<typeof shownWidget>;

export const newWidget = shownWidget.safeExtend({
  sessionId: id.optional().describe("The session in which it is refreshed."),
});

export const widgetChange = fields
  .extend({ source })
  .partial()
  .refine((given) => viewsIn(given).length <= 1, "Give at most one of chart, table and html");
export type WidgetChange = z.infer<typeof widgetChange>;

export const widget = z.object({
  id,
  title: z.string(),
  view: z.object(views).describe("Holds one of its three fields."),
  source: z.string().nullable(),
  sessionId: id.nullable(),
  refreshStatus: z.string().nullable().describe("The status of the turn that refreshes it, until that has updated it."),
  updatedAt: time,
});
export type Widget = z.infer<typeof widget>;

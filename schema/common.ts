import { z } from "zod";

export const id = z.guid("Expected a UUID").toLowerCase();
export const userId = z.string().regex(/^[\w.@:+|=-]{1,128}$/, "Use up to 128 letters, digits or . @ : + | = _ -");
export const jsonObject = z.record(z.string(), z.unknown());

/** A Date in code and ISO 8601 on the wire. */
export const time = z.date().meta({ type: "string", format: "date-time" });

/** Postgres reads no other year as JavaScript writes it. */
const inStorableYear = z.refine<Date | string>((when) => {
  const year = new Date(when).getUTCFullYear();
  return year >= 1 && year <= 9999;
}, "Must be in the years 1 to 9999");
export const storableTime = z.date().check(inStorableYear);
export const calendarDay = z.iso.date({ abort: true }).check(inStorableYear);

/** ISO 8601 with an offset, as input. */
export const instant = z.iso
  .datetime({ offset: true })
  .transform((text) => new Date(text))
  .pipe(storableTime);

/** A whole number in a query string or header. */
export const wholeNumber = (error: string) =>
  z
    .string()
    .regex(/^\d{1,15}$/, error)
    .transform(Number);

export const pageQuery = z.object({
  limit: wholeNumber("Expected a whole number").pipe(z.int().min(1).max(1000)).default(100),
  cursor: wholeNumber("Expected the nextCursor of an earlier page").optional(),
});
export type PageQuery = z.output<typeof pageQuery>;

/** For a log, which a program reads from its start and a person from its end. */
export const logQuery = pageQuery.extend({ newestFirst: z.stringbool().optional() });

export const page = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });
export type Page<Item> = { items: Item[]; nextCursor: string | null };

/** The parameters of a path that names one object. */
export const byId = z.object({ id });

/** One page of a list that is held in memory. */
export const pageOf = <Item>(all: Item[], { limit, cursor = 0 }: PageQuery): Page<Item> => ({
  items: all.slice(cursor, cursor + limit),
  nextCursor: cursor + limit < all.length ? String(cursor + limit) : null,
});

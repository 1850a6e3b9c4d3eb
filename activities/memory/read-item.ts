import type { Backend } from "../../infra/backend.ts";
import { getItem, neighbours, type Viewer } from "../../infra/stores/context-items.ts";
import { id } from "../../schema/common.ts";
import type { Source } from "../../schema/context.ts";
import { found } from "../../schema/refusal.ts";
import { findPage } from "../wiki/pages.ts";

/** The item that a reference such as `memory:<id>` names, with references to its neighbours. */
export async function readItem({ db: { sql } }: Pick<Backend, "db">, viewer: Viewer, reference: string) {
  const [source, name] = reference.split(/:(.*)/s) as [Source, string];
  const itemId =
    id.safeParse(name).data ?? (source === "wiki" && (await findPage(sql, viewer, name.toLowerCase()))?.id);
  const item = found((itemId && (await getItem(sql, viewer, source, itemId))) || undefined, "item", reference);
  return { ...item, ...(await neighbours(sql, viewer, item)) };
}

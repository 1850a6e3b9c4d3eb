import type { Page, PageQuery } from "../schema/common.ts";

export async function* jsonArray(
  list: (query: PageQuery) => Promise<Page<unknown>>,
  limit = 1000,
): AsyncGenerator<string> {
  let page = await list({ limit });
  yield `[${JSON.stringify(page.items).slice(1, -1)}`;
  while (page.nextCursor) {
    page = await list({ limit, cursor: Number(page.nextCursor) });
    yield page.items.map((item) => `,${JSON.stringify(item)}`).join("");
  }
  yield "]";
}

/** One JSON object with the fields of `head` and then the lists. A long list costs no more memory than a short one. */
export function jsonDownload(name: string, head: object, lists: Record<string, AsyncGenerator<string>>): Response {
  async function* document() {
    yield JSON.stringify(head).slice(0, -1);
    for (const [field, list] of Object.entries(lists)) {
      yield `,"${field}":`;
      yield* list;
    }
    yield "}";
  }
  return new Response(ReadableStream.from(document()).pipeThrough(new TextEncoderStream()), {
    headers: { "content-type": "application/json", "content-disposition": `attachment; filename="${name}.json"` },
  });
}

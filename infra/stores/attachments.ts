import type { DocumentReference } from "../../schema/attachment.ts";
import type { FileUpload } from "../../schema/file.ts";
import type { Part } from "../../schema/message.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import type { Sql } from "../postgres/connect.ts";
import { visible } from "./scope.ts";

interface Sender {
  userId: string;
  sessionId: string;
  agent?: string;
}

const maxDocuments = 20;
const maxBytes = 32 * 2 ** 20;

/** Puts a copy in the place of each reference, so that the conversation is the same whatever becomes of the original. */
export async function withDocuments(sql: Sql, sender: Sender, parts: (Part | FileUpload | DocumentReference)[]) {
  let [documents, bytes] = [0, 0];
  return Array.fromAsync(parts, async (part): Promise<Part | FileUpload> => {
    if (part.type !== "document") return part;
    const [row] = await sql<{ mediaType: string; data: Buffer<ArrayBuffer>; name: string | null }[]>`
      select media_type, data, null as name from blobs b where id = ${part.id} and ${visible(sql, sender, "b.session_id")}
      union all
      select 'text/plain', convert_to(text, 'utf8'), d.name from documents d join collections c on c.id = collection_id
      where d.id = ${part.id} and coalesce(${sender.agent ?? null}::text, (
        select agent from sessions s where id = ${sender.sessionId} and ${visible(sql, sender, "s.id")})) = any (agents)`;
    const { mediaType, data, name } = found(row, "document", part.id);
    if (++documents > maxDocuments || (bytes += data.length) > maxBytes) {
      throw new Refusal(
        413,
        "too_large",
        `content: A message may refer to ${maxDocuments} documents, of 32 MB in all.`,
      );
    }
    return { type: "file", mediaType, data, name: part.name ?? name ?? undefined };
  });
}

import type { Sql } from "../../infra/postgres/connect.ts";
import { getApproval } from "../../infra/stores/approvals.ts";
import { readBlob } from "../../infra/stores/blobs.ts";
import type { FilePart } from "../../schema/file.ts";
import { type Button, ChannelError, type Chunk } from "./adapter.ts";
import { drawCard } from "./cards.ts";
import type { Drafts } from "./drafts.ts";
import type { Chat, Thread } from "./threads.ts";
import { editChunk, envelopeFor, sendChunk } from "./transmit.ts";

export interface Delivery {
  id: string;
  userId: string;
  sessionId: string | null;
  /** As `post_event`, `post_media_job` or `notify_user` wrote it. */
  data: Partial<
    Record<"text" | "title" | "draft" | "card" | "outcome" | "notificationId" | "mediaId", string> & { file: FilePart }
  >;
  status: "pending" | "held";
  round: number;
  attempts: number;
  receipts: string[];
  dueInMs: number;
}

/** Sends one platform message, and gives its id. */
type Piece = (name: string) => Promise<string>;

async function fileOf(sql: Sql, { file, mediaId }: Delivery["data"]) {
  type File = { name: string; mediaType: string; data: Buffer };
  if (!file) return (await sql<File[]>`select name, media_type, data from media where id = ${mediaId!}`)[0];
  const [blob] = await readBlob(sql, file.blobId);
  return blob && { name: file.name ?? "file", mediaType: file.mediaType, data: blob.data };
}

/** The messages that a delivery consists of, the same on every attempt. */
export async function piecesOf(chat: Chat, thread: Thread, { data }: Delivery, drafts: Drafts): Promise<Piece[]> {
  const { sql } = chat.db;
  const { adapter } = chat.channel;
  const envelope = (name: string) => envelopeFor(adapter, thread, name);
  const sending =
    (chunk: Chunk, buttons?: Button[]): Piece =>
    async (name) =>
      sendChunk(adapter, envelope(name), chunk, buttons);

  if (data.file || data.mediaId) {
    const file = await fileOf(sql, data);
    if (!file) throw new ChannelError("rejected", "The file has been deleted.");
    return [async (name) => adapter.sendFile(envelope(name), file)];
  }
  if (data.card) {
    const approval = await getApproval(sql, "everyone", data.card);
    if (approval.status !== "pending") return [];
    const { lead, card, buttons } = drawCard(approval);
    const chunks = [...adapter.render(lead), ...adapter.render(card)];
    return chunks.map((chunk) => sending(chunk, chunk === chunks.at(-1) ? buttons : []));
  }
  if (data.outcome) {
    const [shown] = await sql<{ messageId: string }[]>`select message_id from channel_cards
      where thread_id = ${thread.id} and approval_id = ${data.outcome} and message_id is not null`;
    if (!shown) return [];
    const { card, brief } = drawCard(await getApproval(sql, "everyone", data.outcome));
    const edit = () => editChunk(adapter, thread, shown.messageId, adapter.render(card).at(-1)!);
    return [async (name) => ((await edit()) ? shown.messageId : sending(adapter.render(brief)[0]!)(name))];
  }
  if (data.notificationId) {
    const hasCard = await sql`select from notifications n join channel_cards c on c.approval_id::text = n.cause
      where n.id = ${data.notificationId} and c.thread_id = ${thread.id}`;
    if (hasCard.length > 0) return [];
  }
  const title = data.title?.trim();
  const chunks = adapter.render((title ? `**${title}**\n\n` : "") + data.text);
  return chunks.map((chunk, index) =>
    index === 0 && data.draft === thread.draft
      ? async (name) => (await drafts.complete(chat, thread, chunk)) ?? sending(chunk)(name)
      : sending(chunk),
  );
}

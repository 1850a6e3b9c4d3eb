import type { Backend } from "../../infra/backend.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { ModelError } from "../providers/failure.ts";
import { confined } from "../providers/load-provider.ts";
import { Upstream } from "../providers/upstream.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { endItem, finishItem, isClaimed, type Item, later, logRequest, readItem, record } from "./items.ts";
import { mediaModel } from "./models.ts";
import { billFor } from "./price.ts";
import { sendItem } from "./send-item.ts";

const pollTimeoutMs = 300_000;

/** One look at a video. An item that fails here keeps its operation, so a retry looks again and pays nothing. */
async function pollItem({ db: { sql }, config }: Backend, item: Item, model: ResolvedModel): Promise<void> {
  const { pollEvery, videoTimeout } = config.current.media;
  const { pollVideo } = await import("./gemini.ts");
  using upstream = new Upstream(new AbortController().signal, { totalMs: pollTimeoutMs });
  const video = { id: item.operation!, cancel: item.stopped };
  let fault: ModelError | undefined;
  const made = await pollVideo(model.provider, video, confined(model.provider, upstream)).catch(
    (thrown) => void (fault = upstream.failure(thrown) as ModelError),
  );
  return record(sql, item, () => {
    const logged = (reason?: string) =>
      logRequest(sql, item, { ...billFor(config.current, model, item, made), reason });
    if (made) return [...finishItem(sql, item, made), ...logged()];
    if (fault?.status === 404) {
      return [...finishItem(sql, item, { refusal: "The provider no longer has the video." }), ...logged("interrupted")];
    }
    if (Date.now() - item.startedAt!.getTime() > videoTimeout) {
      const error = fault?.message ?? "The video was not done in time (media.videoTimeout).";
      return [endItem(sql, item, "failed", error), ...logged("timeout")];
    }
    return [
      sql`update media_items set due_at = ${later(sql, pollEvery)}, error = ${fault?.message ?? null}
        where ${isClaimed(sql, item)}`,
    ];
  });
}

/** The workflow runs one activity for an item at a time. So a claim without an answer is that of a lost worker. */
function giveUp({ db: { sql }, config }: Backend, item: Item, model: ResolvedModel): Promise<void> {
  return record(sql, item, () => [
    sql`update media_items set status = 'unknown', error = 'Its worker was lost after the request was sent.'
      where ${isClaimed(sql, item)} and status = 'running' and operation is null`,
    ...logRequest(sql, item, { ...billFor(config.current, model, item), reason: "interrupted" }),
  ]);
}

export async function runItem(backend: Backend, itemId: string): Promise<void> {
  const { sql } = backend.db;
  const [item] = await readItem(sql, itemId);
  if (!item || !["queued", "running"].includes(item.status)) return;
  const wasCutOff = item.status === "running" && !item.operation;
  try {
    const model = mediaModel(backend.config.current, item.kind, item.model);
    await (wasCutOff ? giveUp : item.operation ? pollItem : sendItem)(backend, item, model);
  } catch (error) {
    // Its model has left the config, or a reference has left the gallery.
    if (!(error instanceof Refusal)) throw error;
    await record(sql, item, () => [endItem(sql, item, wasCutOff ? "unknown" : "failed", error.message)]);
  }
}

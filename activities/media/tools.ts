import { setTimeout as sleep } from "node:timers/promises";
import type { Sql } from "../../infra/postgres/connect.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { byId } from "../../schema/common.ts";
import type { Config } from "../../schema/config.ts";
import { mediaFilter, type MediaKind, mediaOrder, newMediaJob, tags, type WholeMediaJob } from "../../schema/media.ts";
import { viewerOf } from "../memory/tools.ts";
import { defineBuiltIn, WholeResult } from "../tools/built-in/define.ts";
import { inFamily } from "../tools/catalog/family.ts";
import { fileName, type Holder, listMedia, readMedia } from "./gallery.ts";
import { importTool } from "./import-tool.ts";
import { cancelJob, createJob, getJob, retryJob } from "./jobs.ts";
import { defaultMediaModel } from "./models.ts";

const maxFiles = 4;

const canMake =
  (...kinds: MediaKind[]) =>
  (config: Config) =>
    kinds.some((kind) => defaultMediaModel(config, kind));

const brief = ({ id, status, counts }: WholeMediaJob) => ({ jobId: id, status, counts });

/** A job's items, with the first few files. */
async function report(sql: Sql, holder: Holder, job: WholeMediaJob): Promise<WholeResult> {
  const items = job.items.map(({ status, mediaId, error }) => ({
    status,
    ...(mediaId && { mediaId }),
    ...(error && { error }),
  }));
  const ids = job.items.flatMap(({ mediaId }) => mediaId ?? []).slice(0, maxFiles);
  const files = await Promise.all(ids.map((id) => readMedia(sql, holder, id)));
  return new WholeResult({
    status: "ok",
    output: JSON.stringify({ ...brief(job), items }),
    files: files.map((file) => ({ ...file, name: fileName(file) })),
  });
}

const generateImage = defineBuiltIn({
  name: "generate_image",
  description:
    "Makes an image from a prompt, or edits the referenced ones, and shows it to the user. To edit an attachment or a workspace file, get its id from import_media.",
  input: mediaOrder.omit({ seconds: true }).extend({ tags: tags.optional() }),
  risk: "write",
  // A repeat waits for the first call's job.
  idempotent: true,
  timeoutMs: 900_000,
  offered: canMake("image"),
  async execute({ tags: given, ...order }, context, backend) {
    const { sql } = backend.db;
    const holder = await viewerOf(context, backend);
    const wanted = { kind: "image" as const, items: [order], tags: given };
    let job = await createJob(backend, holder, wanted, { ...context, notifies: false });
    while (job.status === "running" && !context.signal.aborted) {
      await sleep(200);
      job = await patiently(() => getJob(sql, holder, job.id));
    }
    if (job.status === "running") job = await cancelJob(sql, holder, job.id);
    const { status, error } = job.items[0]!;
    if (status === "completed") return report(sql, holder, job);
    if (status === "failed" || status === "cancelled") throw new Error(error ?? "The job was cancelled.");
    return new WholeResult({ status: "unknown", output: "its request gave no answer, and may have been paid for" });
  },
});

const goesOn = "It goes on in the background, and the user is notified at its end. Do not wait for it.";

const generateVideo = defineBuiltIn({
  name: "generate_video",
  description: `Starts a job that makes a video, which takes minutes. ${goesOn}`,
  input: mediaOrder.extend({ tags: tags.optional() }),
  risk: "dangerous",
  idempotent: true,
  offered: canMake("video"),
  async execute({ tags: given, ...order }, context, backend) {
    const wanted = { kind: "video" as const, items: [order], tags: given };
    return brief(await createJob(backend, await viewerOf(context, backend), wanted, { ...context, notifies: true }));
  },
});

const generateBatch = defineBuiltIn({
  name: "generate_media_batch",
  description: `Starts a job that makes many images or videos. ${goesOn}`,
  input: newMediaJob.omit({ model: true }),
  risk: "dangerous",
  idempotent: true,
  offered: canMake("image", "video"),
  execute: async (input, context, backend) =>
    brief(await createJob(backend, await viewerOf(context, backend), input, { ...context, notifies: true })),
});

const jobTools = [
  defineBuiltIn({
    name: "get_media_job",
    description: `Gives a media job's progress, and its first ${maxFiles} files.`,
    input: byId,
    risk: "read",
    async execute({ id }, context, backend) {
      const holder = await viewerOf(context, backend);
      return report(backend.db.sql, holder, await getJob(backend.db.sql, holder, id));
    },
  }),
  defineBuiltIn({
    name: "cancel_media_job",
    description: "Cancels the items of a media job that have not ended.",
    input: byId,
    risk: "write",
    idempotent: true,
    execute: async ({ id }, context, backend) =>
      brief(await cancelJob(backend.db.sql, await viewerOf(context, backend), id)),
  }),
  defineBuiltIn({
    name: "retry_media_job",
    description: "Runs a media job's failed and cancelled items again. Only the user can retry an unknown one.",
    input: byId,
    risk: "dangerous",
    execute: async ({ id }, context, backend) => brief(await retryJob(backend, await viewerOf(context, backend), id)),
  }),
].map((tool) => ({ ...tool, offered: canMake("image", "video") }));

const search = defineBuiltIn({
  name: "search_media",
  description: "Finds images and videos in the user's gallery, newest first.",
  input: mediaFilter,
  risk: "read",
  async execute(filter, context, backend) {
    const { items } = await listMedia(backend.db.sql, await viewerOf(context, backend), { ...filter, limit: 30 });
    return items.map((each) => ({ id: each.id, kind: each.kind, name: each.name, tags: each.tags }));
  },
});

export const mediaTools = inFamily({ name: "media", summary: "Generate and edit images and videos; the gallery" }, [
  generateImage,
  generateVideo,
  generateBatch,
  ...jobTools,
  importTool,
  search,
]);

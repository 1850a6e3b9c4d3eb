import { z } from "zod";
import { cancelJob, createJob, deleteJob, getJob, listJobs, retryJob } from "../../activities/media/jobs.ts";
import { defaultMediaModel } from "../../activities/media/models.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { mediaJob, newMediaJob, wholeMediaJob } from "../../schema/media.ts";
import { route } from "../route.ts";

export const mediaJobRoutes = [
  route({
    method: "get",
    path: "/v1/media-models",
    summary: "Name the models that make images and videos unless a job names another",
    returns: z.object({ image: z.string().nullable(), video: z.string().nullable() }),
    handle: async ({ config: { current } }) => ({
      image: defaultMediaModel(current, "image") ?? null,
      video: defaultMediaModel(current, "video") ?? null,
    }),
  }),
  route({
    method: "post",
    path: "/v1/media-jobs",
    summary: "Start making images or videos",
    body: newMediaJob,
    status: 202,
    returns: wholeMediaJob,
    handle: (call) => createJob(call, call.caller, call.body),
  }),
  route({
    method: "get",
    path: "/v1/media-jobs",
    summary: "List media jobs, newest first",
    query: pageQuery.extend({ status: mediaJob.shape.status.optional() }),
    returns: page(mediaJob),
    handle: ({ db, caller, query }) => listJobs(db.sql, caller, query),
  }),
  route({
    method: "get",
    path: "/v1/media-jobs/{id}",
    summary: "Get a media job with its items",
    params: byId,
    returns: wholeMediaJob,
    handle: ({ db, caller, params }) => getJob(db.sql, caller, params.id),
  }),
  route({
    method: "post",
    path: "/v1/media-jobs/{id}/cancel",
    summary: "Cancel a media job. An image that is being made is still kept",
    params: byId,
    returns: wholeMediaJob,
    handle: ({ db, caller, params }) => cancelJob(db.sql, caller, params.id),
  }),
  route({
    method: "post",
    path: "/v1/media-jobs/{id}/retry",
    summary: "Run a media job's failed and cancelled items again",
    params: byId,
    body: z.strictObject({
      includeUnknown: z.boolean().optional().describe("Also send the items that may have been paid for already."),
    }),
    returns: wholeMediaJob,
    handle: (call) => retryJob(call, call.caller, call.params.id, call.body.includeUnknown),
  }),
  route({
    method: "delete",
    path: "/v1/media-jobs/{id}",
    summary: "Delete a media job that has ended. Its files stay",
    params: byId,
    status: 204,
    handle: ({ db, caller, params }) => deleteJob(db.sql, caller, params.id),
  }),
];

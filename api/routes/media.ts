import { z } from "zod";
import {
  changeMedia,
  deleteMedia,
  fileName,
  getMedia,
  importMedia,
  listMedia,
  listTags,
  readMedia,
} from "../../activities/media/gallery.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { media, mediaFilter, mediaName, tags } from "../../schema/media.ts";
import { readBody } from "../input.ts";
import { route } from "../route.ts";

const escaped = (name: string) => Buffer.from(name).toString("hex").replace(/../g, "%$&");

export const mediaRoutes = [
  route({
    method: "get",
    path: "/v1/media",
    summary: "List or search the gallery, newest first",
    query: pageQuery.extend(mediaFilter.shape),
    returns: page(media),
    handle: ({ db, caller, query }) => listMedia(db.sql, caller, query),
  }),
  route({
    method: "put",
    path: "/v1/media",
    summary: "Import an image or video. The body is its bytes, and the same bytes give the same entry",
    upload: true,
    query: z.object({
      name: mediaName.default("Upload"),
      tags: z
        .string()
        .transform((text) => text.split(",").filter((each) => each.trim()))
        .pipe(tags)
        .optional()
        .describe("Separated by commas"),
    }),
    returns: media,
    async handle({ db, caller, config, http, query }) {
      const data = await readBody(http.env.incoming, config.current.limits.maxBodyBytes);
      return importMedia(db.sql, caller, { ...query, data });
    },
  }),
  route({
    method: "get",
    path: "/v1/media-tags",
    summary: "List the gallery's tags, the most used first",
    query: pageQuery,
    returns: page(z.object({ tag: z.string(), count: z.int() })),
    handle: ({ db, caller, query }) => listTags(db.sql, caller, query),
  }),
  route({
    method: "get",
    path: "/v1/media/{id}",
    summary: "Describe a file of the gallery",
    params: byId,
    returns: media,
    handle: ({ db, caller, params }) => getMedia(db.sql, caller, params.id),
  }),
  route({
    method: "get",
    path: "/v1/media/{id}/content",
    summary: "Download a file of the gallery",
    params: byId,
    mediaType: "application/octet-stream",
    handle: ({ db, caller, params }) => readMedia(db.sql, caller, params.id),
    respond: (file) =>
      new Response(file.data, {
        headers: {
          "content-type": file.mediaType,
          "content-disposition": `attachment; filename*=UTF-8''${escaped(fileName(file))}`,
          "x-content-type-options": "nosniff",
          "content-security-policy": "sandbox; default-src 'none'",
        },
      }),
  }),
  route({
    method: "patch",
    path: "/v1/media/{id}",
    summary: "Rename a file of the gallery, or replace its tags",
    params: byId,
    body: z.strictObject({ name: mediaName, tags }).partial(),
    returns: media,
    handle: ({ db, caller, params, body }) => changeMedia(db.sql, caller, params.id, body),
  }),
  route({
    method: "delete",
    path: "/v1/media/{id}",
    summary: "Delete a file from the gallery",
    params: byId,
    status: 204,
    handle: ({ db, caller, params }) => deleteMedia(db.sql, caller, params.id),
  }),
];

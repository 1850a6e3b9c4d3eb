import { getBlob } from "../../infra/stores/blobs.ts";
import { byId } from "../../schema/common.ts";
import { route } from "../route.ts";

export const blobRoutes = [
  route({
    method: "get",
    path: "/v1/blobs/{id}",
    summary: "Download a blob, such as a tool's whole output",
    params: byId,
    mediaType: "application/octet-stream",
    handle: ({ db, caller, params }) => getBlob(db.sql, caller, params.id),
    respond: ({ data, mediaType }) =>
      new Response(data, {
        headers: {
          "content-type": mediaType,
          "x-content-type-options": "nosniff",
          "content-security-policy": "sandbox",
        },
      }),
  }),
];

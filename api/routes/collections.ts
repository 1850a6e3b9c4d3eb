import { z } from "zod";
import { addDocument } from "../../activities/documents/add-document.ts";
import { checkAgent } from "../../activities/routing/check-names.ts";
import {
  deleteCollection,
  deleteDocument,
  getCollection,
  getDocument,
  listCollections,
  listDocuments,
  putCollection,
} from "../../infra/stores/documents.ts";
import { page, pageQuery } from "../../schema/common.ts";
import { collection, collectionFields, collectionName, documentName, sharedDocument } from "../../schema/document.ts";
import { readBody } from "../input.ts";
import { type Call, route } from "../route.ts";

const byName = z.object({ collection: collectionName });
const byDocument = byName.extend({ name: documentName });
const collectionOf = ({ db, params }: Call<{ collection: string }>) => getCollection(db.sql, params.collection);

export const collectionRoutes = [
  route({
    method: "get",
    path: "/v1/collections",
    summary: "List the collections of shared documents",
    admin: true,
    query: pageQuery,
    returns: page(collection),
    handle: ({ db, query }) => listCollections(db.sql, query),
  }),
  route({
    method: "put",
    path: "/v1/collections/{collection}",
    summary: "Create a collection, or change which agents search it",
    admin: true,
    params: byName,
    body: collectionFields,
    returns: collection,
    async handle({ db, config, params, body }) {
      for (const [index, agent] of body.agents.entries()) checkAgent(config.current, `agents.${index}`, agent);
      return putCollection(db.sql, params.collection, body);
    },
  }),
  route({
    method: "delete",
    path: "/v1/collections/{collection}",
    summary: "Delete a collection and its documents",
    admin: true,
    params: byName,
    status: 204,
    handle: async (call) => deleteCollection(call.db.sql, await collectionOf(call)),
  }),
  route({
    method: "get",
    path: "/v1/collections/{collection}/documents",
    summary: "List a collection's documents",
    admin: true,
    params: byName,
    query: pageQuery,
    returns: page(sharedDocument),
    handle: async (call) => listDocuments(call.db.sql, await collectionOf(call), call.query),
  }),
  route({
    method: "put",
    path: "/v1/collections/{collection}/documents/{name}",
    summary: "Upload Markdown, text, HTML or a PDF, in place of any document of that name",
    admin: true,
    upload: true,
    params: byDocument,
    returns: sharedDocument,
    async handle(call) {
      const { db, http, config, params, signal } = call;
      const within = await collectionOf(call);
      const data = await readBody(http.env.incoming, config.current.limits.maxBodyBytes);
      const contentType = http.req.header("content-type") ?? "";
      return addDocument(db, within, { name: params.name, data, contentType }, signal);
    },
  }),
  route({
    method: "get",
    path: "/v1/collections/{collection}/documents/{name}",
    summary: "Read the text that was taken from a document",
    admin: true,
    params: byDocument,
    returns: sharedDocument.extend({ text: z.string() }),
    handle: async (call) => getDocument(call.db.sql, await collectionOf(call), call.params.name),
  }),
  route({
    method: "delete",
    path: "/v1/collections/{collection}/documents/{name}",
    summary: "Delete a document",
    admin: true,
    params: byDocument,
    status: 204,
    handle: async (call) => deleteDocument(call.db.sql, await collectionOf(call), call.params.name),
  }),
];

import { listCheckpoints } from "../../infra/stores/file-changes.ts";
import { forkSession, type Move, rewindHead, undoRewindHead } from "../../infra/stores/rewinds.ts";
import { getSession, requireOwner } from "../../infra/stores/sessions.ts";
import type { Db } from "../../infra/postgres/db.ts";
import { checkpoint, forkBody, rewindBody, rewound } from "../../schema/checkpoint.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { session } from "../../schema/session.ts";
import { type Call, route } from "../route.ts";

async function rewindOwn(call: Call<{ id: string }>, move: (db: Db) => Promise<Move>) {
  await requireOwner(call.db.sql, call.caller.userId, call.params.id);
  return (await import("../../activities/checkpoints/rewind.ts")).rewind(call, call.params.id, move);
}

export const checkpointRoutes = [
  route({
    method: "get",
    path: "/v1/sessions/{id}/checkpoints",
    summary: "List the turns that a session can be rewound to or forked at, with the files that each changed",
    params: byId,
    query: pageQuery,
    returns: page(checkpoint),
    async handle({ db, caller, params, query }) {
      await getSession(db.sql, caller, params.id);
      return listCheckpoints(db.sql, params.id, query);
    },
  }),
  route({
    method: "post",
    path: "/v1/sessions/{id}/rewind",
    summary: "Take a session back to a turn, with or without its files",
    params: byId,
    body: rewindBody,
    returns: rewound,
    handle: (call) => rewindOwn(call, (db) => rewindHead(db, call.params.id, call.body, call.body.files)),
  }),
  route({
    method: "post",
    path: "/v1/sessions/{id}/rewind/undo",
    summary: "Undo a session's latest rewind",
    params: byId,
    returns: rewound,
    handle: (call) => rewindOwn(call, (db) => undoRewindHead(db, call.params.id)),
  }),
  route({
    method: "post",
    path: "/v1/sessions/{id}/fork",
    summary: "Start a new session from this one's conversation up to a turn",
    params: byId,
    body: forkBody,
    status: 201,
    returns: session,
    async handle({ db, caller, params, body }) {
      await requireOwner(db.sql, caller.userId, params.id);
      return getSession(db.sql, caller, await forkSession(db, params.id, body));
    },
  }),
];

import { randomUUID } from "node:crypto";
import { auditSettings, vetSettings } from "../../activities/permissions/session-settings.ts";
import { checkAgent } from "../../activities/routing/check-names.ts";
import { changeRoom, getRoom, listRooms, removeMember, setCompany } from "../../infra/stores/rooms.ts";
import { insertSession, requireOwner } from "../../infra/stores/sessions.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { Refusal } from "../../schema/refusal.ts";
import { newRoom, room, roomChange } from "../../schema/room.ts";
import { checkChoices } from "../check-choices.ts";
import { type Call, route } from "../route.ts";

function checkSpecialists({ config }: Call, specialists: string[] = []): void {
  for (const [index, agent] of specialists.entries()) checkAgent(config.current, `specialists.${index}`, agent);
}

export const roomRoutes = [
  route({
    method: "post",
    path: "/v1/rooms",
    summary: "Create a room: a session with members, invited specialists and a workspace of its own",
    body: newRoom,
    status: 201,
    returns: room,
    async handle(call) {
      const { db, caller, config } = call;
      const { members, specialists = [], ...settings } = call.body;
      checkChoices(call, settings);
      checkSpecialists(call, specialists);
      const id = randomUUID();
      const fields = vetSettings(config.current, caller, settings);
      await db.sql.batch([
        ...insertSession(db.sql, id, caller.userId, { ...fields, workspace: { fresh: true } }),
        ...auditSettings(db.sql, id, caller, settings),
        ...setCompany(db.sql, id, { members, specialists }),
      ]);
      return getRoom(db.sql, caller, id);
    },
  }),
  route({
    method: "get",
    path: "/v1/rooms",
    summary: "List the rooms that you own or are a member of, newest first",
    query: pageQuery,
    returns: page(room),
    handle: ({ db, caller, query }) => listRooms(db.sql, caller, query),
  }),
  route({
    method: "get",
    path: "/v1/rooms/{id}",
    summary: "Read a room",
    params: byId,
    returns: room,
    handle: ({ db, caller, params }) => getRoom(db.sql, caller, params.id),
  }),
  route({
    method: "patch",
    path: "/v1/rooms/{id}",
    summary: "Replace a room's members or specialists",
    params: byId,
    body: roomChange,
    returns: room,
    async handle(call) {
      const { db, caller, params, body } = call;
      await getRoom(db.sql, caller, params.id);
      await requireOwner(db.sql, caller.userId, params.id);
      checkSpecialists(call, body.specialists);
      await changeRoom(db, params.id, setCompany(db.sql, params.id, body));
      return getRoom(db.sql, caller, params.id);
    },
  }),
  route({
    method: "post",
    path: "/v1/rooms/{id}/leave",
    summary: "Leave a room",
    params: byId,
    status: 204,
    async handle({ db, caller, params }) {
      const { owner } = await getRoom(db.sql, caller, params.id);
      if (owner === caller.userId)
        throw new Refusal(409, "is_owner", "The owner cannot leave. Delete the session instead.");
      await changeRoom(db, params.id, [removeMember(db.sql, params.id, caller.userId)]);
    },
  }),
];

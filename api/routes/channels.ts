import type { HonoRequest } from "hono";
import { z } from "zod";
import type { ChannelEvent } from "../../activities/channels/adapter.ts";
import { openChannel } from "../../activities/channels/create-adapter.ts";
import { receive } from "../../activities/channels/inbox.ts";
import {
  approveSender,
  changeThread,
  listChannels,
  listSenders,
  listThreads,
  removeSender,
  replayThread,
} from "../../activities/channels/manage.ts";
import type { Backend } from "../../infra/backend.ts";
import { readUpTo } from "../../infra/net/read-body.ts";
import { channelSender, channelStatus, channelThread, threadChange } from "../../schema/channel.ts";
import { byId, page, pageOf, pageQuery, userId } from "../../schema/common.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Caller } from "../auth.ts";
import { route } from "../route.ts";

const maxBodyBytes = 1_000_000;
const verified = new WeakMap<Request, { events: ChannelEvent[]; answer?: unknown }>();

async function identify({ config }: Backend, request: HonoRequest): Promise<Caller> {
  const channel = await openChannel(config.current, request.param("name") ?? "");
  if (!channel?.adapter.webhook) throw new Refusal(401, "unauthorized", "No channel takes this webhook.");
  const { bytes: body, cut } = await readUpTo(request.raw.body, maxBodyBytes);
  if (cut) throw new Refusal(413, "too_large", `The body may be at most ${maxBodyBytes} bytes.`);
  const parsed = await channel.adapter.webhook({ headers: request.raw.headers, body }).catch((error: Error) => {
    throw error instanceof SyntaxError ? new Refusal(400, "invalid_json", "The body is not JSON.") : error;
  });
  verified.set(request.raw, parsed);
  // No user's id has a slash.
  return { userId: `channel/${channel.name}`, admin: false };
}

export const channelRoutes = [
  route({
    method: "post",
    path: "/v1/channels/{name}/inbound",
    summary: "A platform's webhook. Its events are committed before the answer",
    identify,
    params: z.object({ name: z.string() }),
    async handle({ db, params, http }) {
      const { events, answer = {} } = verified.get(http.req.raw)!;
      await receive(db, params.name, events);
      return answer;
    },
  }),
  route({
    method: "get",
    path: "/v1/admin/channels",
    summary: "List the config's channels, with their connections and what they have not delivered",
    admin: true,
    query: pageQuery,
    returns: page(channelStatus),
    handle: async (call) => pageOf(await listChannels(call), call.query),
  }),
  route({
    method: "get",
    path: "/v1/admin/channel-senders",
    summary: "List those who are paired or have a pairing code, newest first",
    admin: true,
    query: pageQuery,
    returns: page(channelSender),
    handle: ({ db, query }) => listSenders(db.sql, query),
  }),
  route({
    method: "post",
    path: "/v1/admin/channel-senders",
    summary: "Approve a pairing code. Without userId, the sender becomes a user of their own",
    admin: true,
    body: z.strictObject({ code: z.string().max(100), userId: userId.optional() }),
    status: 201,
    returns: channelSender,
    handle: ({ db, body }) => approveSender(db, body.code, body.userId),
  }),
  route({
    method: "delete",
    path: "/v1/admin/channel-senders/{id}",
    summary: "End a pairing, or drop a code",
    admin: true,
    params: byId,
    status: 204,
    handle: ({ db, params }) => removeSender(db.sql, params.id),
  }),
  route({
    method: "get",
    path: "/v1/admin/channel-threads",
    summary: "List the chats, newest first",
    admin: true,
    query: pageQuery,
    returns: page(channelThread),
    handle: ({ db, query }) => listThreads(db.sql, query),
  }),
  route({
    method: "patch",
    path: "/v1/admin/channel-threads/{id}",
    summary: "Bind a chat to a session, or decide whether it gets notifications",
    admin: true,
    params: byId,
    body: threadChange,
    returns: channelThread,
    handle: ({ db, params, body }) => changeThread(db.sql, params.id, body),
  }),
  route({
    method: "post",
    path: "/v1/admin/channel-threads/{id}/replay",
    summary: "Send a chat's failed deliveries again",
    admin: true,
    params: byId,
    status: 202,
    returns: z.object({ replayed: z.int() }),
    handle: ({ db, params }) => replayThread(db.sql, params.id),
  }),
];

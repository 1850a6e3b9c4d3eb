import { z } from "zod";
import { deleteNotification, listNotifications, markAllRead, markRead } from "../../infra/stores/notifications.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { notification } from "../../schema/delivery.ts";
import { route } from "../route.ts";

export const notificationRoutes = [
  route({
    method: "get",
    path: "/v1/notifications",
    summary: "List the inbox, newest first",
    query: pageQuery.extend({ unread: z.stringbool().optional() }),
    returns: page(notification),
    handle: ({ db, caller, query }) => listNotifications(db.sql, caller.userId, query),
  }),
  route({
    method: "post",
    path: "/v1/notifications/read",
    summary: "Mark all notifications as read",
    status: 204,
    handle: ({ db, caller }) => markAllRead(db.sql, caller.userId),
  }),
  route({
    method: "post",
    path: "/v1/notifications/{id}/read",
    summary: "Mark a notification as read",
    params: byId,
    returns: notification,
    handle: ({ db, caller, params }) => markRead(db.sql, caller.userId, params.id),
  }),
  route({
    method: "delete",
    path: "/v1/notifications/{id}",
    summary: "Delete a notification",
    params: byId,
    status: 204,
    handle: ({ db, caller, params }) => deleteNotification(db.sql, caller.userId, params.id),
  }),
];

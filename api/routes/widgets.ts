import {
  getWidget,
  listWidgets,
  pinWidget,
  refreshWidget,
  removeWidget,
  updateWidget,
} from "../../activities/widgets/dashboard.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { newWidget, widget, widgetChange } from "../../schema/widget.ts";
import { startTurn } from "../start-turn.ts";
import { route } from "../route.ts";

export const widgetRoutes = [
  route({
    method: "get",
    path: "/v1/widgets",
    summary: "List the dashboard's widgets",
    query: pageQuery,
    returns: page(widget),
    handle: ({ db, caller, query }) => listWidgets(db.sql, caller.userId, query),
  }),
  route({
    method: "post",
    path: "/v1/widgets",
    summary: "Pin a widget to the dashboard",
    body: newWidget,
    status: 201,
    returns: widget,
    handle: ({ db, caller, body }) => pinWidget(db, caller.userId, body, body.sessionId),
  }),
  route({
    method: "get",
    path: "/v1/widgets/{id}",
    summary: "Get a widget",
    params: byId,
    returns: widget,
    handle: ({ db, caller, params }) => getWidget(db.sql, caller.userId, params.id),
  }),
  route({
    method: "patch",
    path: "/v1/widgets/{id}",
    summary: "Change a widget's title, source or content",
    params: byId,
    body: widgetChange,
    returns: widget,
    handle: ({ db, caller, params, body }) => updateWidget(db.sql, caller.userId, params.id, body),
  }),
  route({
    method: "post",
    path: "/v1/widgets/{id}/refresh",
    summary: "Start a turn that updates a widget from its source",
    params: byId,
    status: 202,
    returns: widget,
    handle: (call) =>
      refreshWidget(call.db, call.caller.userId, call.params.id, (db, text, sessionId) =>
        startTurn({ ...call, db }, { sessionId, parts: [{ type: "text", text }] }),
      ),
  }),
  route({
    method: "delete",
    path: "/v1/widgets/{id}",
    summary: "Remove a widget from the dashboard",
    params: byId,
    status: 204,
    handle: ({ db, caller, params }) => removeWidget(db.sql, caller.userId, params.id),
  }),
];

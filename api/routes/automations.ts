import { randomUUID } from "node:crypto";
import { describeAutomation, listAutomations } from "../../activities/automations/describe.ts";
import { changeAutomation, createAutomation, deleteAutomation } from "../../activities/automations/manage.ts";
import { requestRun } from "../../activities/automations/request-run.ts";
import { getAutomation, listRuns } from "../../infra/stores/automations.ts";
import { automation, automationChanges, automationRun, newAutomation } from "../../schema/automation.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { changedSettings, firstSettings, splitFields } from "../automation-settings.ts";
import { route } from "../route.ts";

const oneAutomation = { path: "/v1/automations/{id}" as const, params: byId };

export const automationRoutes = [
  route({
    method: "post",
    path: "/v1/automations",
    summary: "Create an automation",
    body: newAutomation,
    status: 201,
    returns: automation,
    async handle(call) {
      const { session, sessionId, ...rest } = call.body;
      const { own, ofSession } = splitFields(rest);
      const created = await createAutomation(call, {
        ...own,
        id: randomUUID(),
        userId: call.caller.userId,
        prompt: rest.prompt,
        session: session ?? (sessionId ? "continuing" : "fresh"),
        sessionId: sessionId ?? null,
        settings: await firstSettings(call, { session, sessionId }, ofSession),
      });
      return describeAutomation(created);
    },
  }),
  route({
    method: "get",
    path: "/v1/automations",
    summary: "List automations with their next due times, newest first",
    query: pageQuery,
    returns: page(automation),
    handle: ({ db, caller, query }) => listAutomations(db.sql, caller.userId, query),
  }),
  route({
    ...oneAutomation,
    method: "get",
    summary: "Read an automation",
    returns: automation,
    handle: async ({ db, caller, params }) => describeAutomation(await getAutomation(db.sql, caller.userId, params.id)),
  }),
  route({
    ...oneAutomation,
    method: "patch",
    summary: "Edit, pause or resume an automation",
    body: automationChanges,
    returns: automation,
    async handle(call) {
      const { own, ofSession } = splitFields(call.body);
      const changed = await changeAutomation(call, { ...call.caller, ...call.params }, async (before, sql) => {
        const settings = await changedSettings(call, sql, before, ofSession);
        return { ...own, settings, madeIn: (own.prompt ?? before.prompt) === before.prompt ? before.madeIn : null };
      });
      return describeAutomation(changed);
    },
  }),
  route({
    ...oneAutomation,
    method: "delete",
    summary: "Delete an automation and cancel its unfinished runs",
    status: 204,
    handle: (call) => deleteAutomation(call, call.caller.userId, call.params.id),
  }),
  route({
    method: "post",
    path: "/v1/automations/{id}/runs",
    summary: "Run an automation now",
    params: byId,
    status: 202,
    returns: automationRun,
    handle: (call) => requestRun(call, { ...call.caller, ...call.params }, { trigger: "manual", key: randomUUID() }),
  }),
  route({
    method: "get",
    path: "/v1/automations/{id}/runs",
    summary: "List an automation's runs, newest first",
    params: byId,
    query: pageQuery.extend({ status: automationRun.shape.status.optional() }),
    returns: page(automationRun),
    handle: async ({ db, caller, params, query }) =>
      listRuns(db.sql, (await getAutomation(db.sql, caller.userId, params.id)).id, query),
  }),
];

import { randomUUID } from "node:crypto";
import { z } from "zod";
import { describeAutomation } from "../../activities/automations/describe.ts";
import { changeAutomation, createAutomation, deleteAutomation } from "../../activities/automations/manage.ts";
import { promptFiles } from "../../activities/memory/prompt-files.ts";
import { vetSettings } from "../../activities/permissions/session-settings.ts";
import { checkInPrompt, onboardingPrompt } from "../../activities/persona/prompts.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { changeSession, transaction } from "../../infra/postgres/db.ts";
import { type AutomationRow, ownedAutomations } from "../../infra/stores/automations.ts";
import { lockPlace } from "../../infra/stores/learnings.ts";
import { one } from "../../infra/stores/scope.ts";
import { insertSession } from "../../infra/stores/sessions.ts";
import { refuseSuspended } from "../../infra/stores/suspensions.ts";
import { chooseWorkspace } from "../../infra/stores/workspaces.ts";
import { automation } from "../../schema/automation.ts";
import { id } from "../../schema/common.ts";
import { newSessionFields } from "../../schema/session.ts";
import { changedSettings, firstSettings } from "../automation-settings.ts";
import { checkChoices } from "../check-choices.ts";
import { checkWorkspace } from "../check-workspace.ts";
import { type Call, route } from "../route.ts";

const choices = newSessionFields.pick({ agent: true, model: true, locale: true, workspace: true });

const checkInOf = (sql: Sql, userId: string) =>
  one<AutomationRow>(
    sql`${ownedAutomations(sql, userId)} and id = (select automation_id from check_ins where user_id = ${userId})`,
  );

/** The prompt files of the caller's default workspace. */
export const profileFiles = (call: Call) =>
  promptFiles(call, { id: chooseWorkspace(call.db.sql, call.caller.userId, "").id, folder: null });

export const personaRoutes = [
  route({
    method: "get",
    path: "/v1/persona",
    summary: "Read the profile files of the default workspace, and the daily check-in",
    returns: z.object({
      onboarded: z.boolean().describe("Whether there is a USER.md."),
      files: z.array(z.object({ path: z.string(), text: z.string() })),
      checkIn: automation.nullable(),
    }),
    async handle(call) {
      const [files, checkIn] = await Promise.all([profileFiles(call), checkInOf(call.db.sql, call.caller.userId)]);
      const onboarded = files.some(({ path }) => path === "USER.md");
      return { onboarded, files, checkIn: checkIn ? describeAutomation(checkIn) : null };
    },
  }),
  route({
    method: "post",
    path: "/v1/persona/onboarding",
    summary: "Start a session in which the agent gets to know the user and writes the profile files",
    body: choices,
    status: 202,
    returns: z.object({ sessionId: id, turnId: id }),
    async handle(call) {
      const { db, caller, body } = call;
      const { sql } = db;
      checkChoices(call, body);
      const [sessionId, turnId, messageId] = [randomUUID(), randomUUID(), randomUUID()];
      const workspace = checkWorkspace(call, body.workspace);
      const fields = vetSettings(call.config.current, caller, { ...body, workspace, title: "Onboarding" });
      const first = [refuseSuspended(sql, caller.userId), ...insertSession(sql, sessionId, caller.userId, fields)];
      await changeSession(db, { sessionId, movesTurns: true, first }, [
        sql`insert into messages (id, session_id, turn_id, role, parts)
          values (${messageId}, ${sessionId}, ${turnId}, 'user', text_parts(${onboardingPrompt(body.locale ?? "en")}))`,
        sql`select queue_turn(${sessionId}, ${turnId}, ${caller.userId}, ${messageId}, null, null, false)`,
        sql`select advance_session(${sessionId})`,
      ]);
      return { sessionId, turnId };
    },
  }),
  route({
    method: "put",
    path: "/v1/persona/check-in",
    summary: "Have the agent check in each day, or change when",
    body: choices.extend({
      time: z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'Expected a time of day such as "08:30"'),
      timeZone: z.string().max(64).default("UTC"),
    }),
    returns: automation,
    handle: (outer) =>
      transaction(outer.db, async (db) => {
        const call = { ...outer, db };
        const { userId } = call.caller;
        const { time, timeZone, ...fields } = call.body;
        const schedule = { cron: `${Number(time.slice(3))} ${Number(time.slice(0, 2))} * * *`, timeZone };
        await lockPlace(db.sql, { userId });
        const before = await checkInOf(db.sql, userId);
        if (before) {
          const settings = await changedSettings(call, db.sql, before, fields);
          return describeAutomation(
            await changeAutomation(call, before, () => ({ schedule, settings, paused: false })),
          );
        }
        const settings = await firstSettings(call, {}, fields);
        const draft = { id: randomUUID(), userId, name: "Daily check-in", prompt: checkInPrompt, schedule, settings };
        const created = await createAutomation(call, { ...draft, session: "fresh", sessionId: null });
        await db.sql`insert into check_ins values (${userId}, ${created.id})
          on conflict (user_id) do update set automation_id = excluded.automation_id`;
        return describeAutomation(created);
      }),
  }),
  route({
    method: "delete",
    path: "/v1/persona/check-in",
    summary: "End the daily check-in",
    status: 204,
    async handle(call) {
      const checkIn = await checkInOf(call.db.sql, call.caller.userId);
      if (checkIn) await deleteAutomation(call, checkIn.userId, checkIn.id);
    },
  }),
];

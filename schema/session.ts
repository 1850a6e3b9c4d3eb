import { z } from "zod";
import { id, jsonObject, pageQuery, time } from "./common.ts";
import { modelRef } from "./config.ts";
import { permissionMode, reviewer } from "./config/permissions.ts";
import { profileName } from "./config/profiles.ts";
import { runtimeName } from "./config/runtimes.ts";
import { workspaceChoice } from "./workspace.ts";

export const locale = z
  .string()
  .regex(/^[a-zA-Z]{2,3}(-[a-zA-Z\d]{1,8}){0,4}$/, 'Expected a language tag such as "en", "de-AT" or "zh-CN"')
  .describe("The language of status messages: English, German or Chinese. Any other gets English.");

export const session = z
  .object({
    id,
    userId: z.string(),
    agent: z.string(),
    model: z.string().nullable(),
    runtime: runtimeName.nullable(),
    title: z.string().nullable(),
    locale,
    permissionMode,
    reviewer,
    planMode: z.boolean(),
    memory: z.boolean(),
    profile: profileName.nullable(),
    setByAdmin: z
      .object({ agent: z.string(), permissionMode, reviewer })
      .partial()
      .describe("A user key cannot loosen these."),
    context: jsonObject,
    workspaceId: id,
    parentId: id.nullable().describe("Set on a task's session, which lists leave out."),
    createdAt: time,
    updatedAt: time,
    activeAt: time.describe("When its latest turn was queued, or else when it was created."),
  })
  .meta({ id: "Session" });
export type Session = z.infer<typeof session>;

export const sessionQuery = pageQuery.extend({
  order: z
    .enum(["created", "active"])
    .default("created")
    .describe("`active` sorts by `activeAt`, and leaves out a session that holds only one automation run."),
  q: z.string().max(500).optional().describe("A part of the title, in any case."),
});
export type SessionQuery = z.output<typeof sessionQuery>;

export const sessionFields = z
  .strictObject({
    agent: z.string().max(64),
    model: modelRef.nullable(),
    runtime: runtimeName.nullable(),
    title: z.string().max(500).nullable(),
    locale,
    permissionMode,
    reviewer: reviewer.describe("Who answers approvals. Only the admin key may grant `full_access`."),
    planMode: z.boolean().describe("Offers only reading tools until the user approves a plan."),
    memory: z.boolean().describe("False turns recall and learning off."),
    profile: profileName.nullable(),
    context: jsonObject
      .refine((value) => JSON.stringify(value).length <= 16_384, "Must be at most 16,384 characters of JSON")
      .describe("Trusted JSON that tools receive. Only the admin key may set it."),
  })
  .partial();
export type SessionFields = z.infer<typeof sessionFields>;

export const newSessionFields = sessionFields.extend({ workspace: workspaceChoice.optional() });
export type NewSessionFields = z.infer<typeof newSessionFields> & Partial<Pick<Session, "setByAdmin">>;

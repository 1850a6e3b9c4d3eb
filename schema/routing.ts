import { z } from "zod";
import { id, time } from "./common.ts";
import { turnStatus } from "./turn.ts";

const needs = z.object({
  tools: z.boolean(),
  images: z.boolean(),
  code: z.boolean(),
  tokens: z.int().describe("An estimate of the conversation's size."),
});
export type Needs = z.infer<typeof needs>;

const assessment = z.object({
  model: z.string(),
  attempts: z.int().describe("Recent attempts at requests of this kind."),
  failures: z.int(),
  lacks: z.enum(["images", "window"]).nullable().describe("What the request needs and the model does not have."),
});
export type Assessment = z.infer<typeof assessment>;

export const routeDecision = z
  .object({
    turnId: id,
    sessionId: id,
    mode: z.enum(["shadow", "apply"]),
    needs,
    candidates: z.array(assessment),
    baseline: z.string().describe("The model that the priority list gives."),
    advised: z.string(),
    advisedProfile: z.literal("coding").nullable(),
    outcome: z.object({
      status: turnStatus,
      model: z.string().nullable().describe("The model that gave the turn's last answer."),
      attempts: z.int(),
      failures: z.int(),
      durationMs: z.number().nullable(),
      costUsd: z.number().nullable(),
    }),
    createdAt: time,
  })
  .meta({ id: "RouteDecision" });
export type RouteDecision = z.infer<typeof routeDecision>;

const comparison = z.object({
  mode: routeDecision.shape.mode,
  advised: z.string(),
  ran: z.string().nullable().describe("The model that was called first."),
  turns: z.int(),
  failedTurns: z.int(),
  attempts: z.int(),
  failures: z.int(),
  medianMs: z.number().nullable(),
  costUsd: z.number().nullable(),
});
export type Comparison = z.infer<typeof comparison>;
export const routingReport = z.object({ items: z.array(comparison) });

export const draft = z
  .object({
    model: z.string(),
    text: z.string().nullable().describe("Null when the member failed."),
    reason: z.string().nullable().describe("Why it failed."),
  })
  .meta({ id: "Draft" });
export type Draft = z.infer<typeof draft>;

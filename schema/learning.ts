import { z } from "zod";
import { id, time } from "./common.ts";

const words = (max: number) => z.string().trim().min(1, "Must not be empty").max(max);
export const learningText = words(1000);
export const inRoom = z.object({ roomId: id.optional().describe("A room's, in place of your own.") });

export const claim = z.object({
  subject: words(200).describe('An entity\'s name. The user is "user".'),
  subjectType: words(50).optional(),
  predicate: words(100).describe('Such as "works at".'),
  object: words(500),
  objectType: words(50).optional().describe("Give it when the object is an entity too, and not a plain value."),
  many: z.boolean().default(false).describe("Several objects can hold at once. Otherwise a newer claim supersedes."),
});
export type Claim = z.output<typeof claim>;

export const textKind = z.enum(["fact", "procedure", "correction", "note"]);
export const learningKind = z.enum([...textKind.options, "claim"]);
export type LearningKind = z.infer<typeof learningKind>;

export const learningStatus = z.enum(["pending", "active", "rejected", "superseded", "expired"]);

export const learning = z
  .object({
    id,
    userId: z.string(),
    roomId: id.nullable(),
    sessionId: id.nullable().describe("The one session that a note holds in."),
    kind: learningKind,
    text: z.string(),
    claim: claim.nullable(),
    status: learningStatus,
    reason: z.string().nullable().describe("Why it waits, or why it was rejected."),
    decidedBy: z.string().nullable().describe("The person who wrote or reviewed it."),
    replaces: id.nullable().describe("What it supersedes once it is approved."),
    supersededBy: id.nullable(),
    validFrom: time,
    validTo: time.nullable().describe("When it expires, or was superseded."),
    evidence: z.array(
      z.object({
        quote: z.string(),
        sessionId: id,
        turnId: id,
        messageId: id.nullable().describe("Null when no person's message holds the quote."),
      }),
    ),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: "Learning" });
export type Learning = z.infer<typeof learning>;

export const learningAuditEntry = z
  .object({
    action: z.enum([
      "proposed",
      "activated",
      "rejected",
      "corrected",
      "superseded",
      "kept",
      "used_in_prompt",
      "used_by_tool",
    ]),
    userId: z.string().nullable().describe("The person who acted, if one did."),
    turnId: id.nullable().describe("The turn that used it."),
    reason: z.string().nullable(),
    createdAt: time,
  })
  .meta({ id: "LearningAuditEntry" });
export type LearningAuditEntry = z.infer<typeof learningAuditEntry>;

export const entity = z
  .object({ id, roomId: id.nullable(), name: z.string(), type: z.string().nullable(), createdAt: time })
  .meta({ id: "Entity" });
export type Entity = z.infer<typeof entity>;

export const neighbourhood = z.object({
  entities: z.array(entity.extend({ distance: z.int() })),
  claims: z.array(learning),
  truncated: z.boolean(),
});
export type Neighbourhood = z.infer<typeof neighbourhood>;

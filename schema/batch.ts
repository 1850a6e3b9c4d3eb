import { z } from "zod";
import { id, time } from "./common.ts";
import { modelRef } from "./config.ts";
import { taskTimeout } from "./config/limits.ts";
import { graphFault } from "./task-graph.ts";
import { turnError } from "./turn.ts";

const maxTasks = 1000;

export const taskPrompt = z.string().refine((text) => text.trim() !== "", "Must not be empty");

const newTask = z
  .strictObject({
    // It is quoted in the marker round the task's result.
    key: z
      .string()
      .refine(
        (key) => /^[\p{L}\p{M}\p{N}_ .:/#-]{1,64}$/u.test(key),
        "Use 1 to 64 letters, digits, spaces or _ . : / # -",
      ),
    prompt: z.string(),
    dependsOn: z
      .array(z.string().max(64))
      .max(maxTasks)
      .default([])
      .transform((keys) => [...new Set(keys)]),
    agent: z.string().max(64).optional(),
    model: modelRef.optional(),
    timeout: taskTimeout.optional(),
  })
  .superRefine(({ key, prompt }, context) => {
    if (taskPrompt.safeParse(prompt).success) return;
    context.addIssue({ code: "custom", path: ["prompt"], message: `Must not be empty (task "${key.slice(0, 64)}")` });
  });
export type NewTask = z.output<typeof newTask>;

export const newTasks = z
  .array(newTask)
  .min(1, "A batch needs a task")
  .max(maxTasks, "A batch holds at most 1,000 tasks")
  .superRefine(
    (tasks, context) => {
      const fault = graphFault(tasks);
      if (fault) context.addIssue({ code: "custom", ...fault });
    },
    { when: ({ issues }) => issues.length === 0 },
  );

export const newBatch = z.strictObject({
  sessionId: id.describe("The parent, where the callback turn runs."),
  tasks: newTasks,
  concurrency: z.int().min(1).max(maxTasks).optional().describe("Can only lower limits.batchConcurrency."),
});

export const batchKind = z.enum(["subagents", "delegation", "mention"]);
export type BatchKind = z.infer<typeof batchKind>;

export const batchStatus = z.enum(["running", "completed", "partial", "failed", "cancelled"]);

export const taskStatus = z.enum(["queued", "settling", ...batchStatus.options, "timed_out", "skipped"]);

const task = z.object({
  key: z.string(),
  status: taskStatus,
  text: z.string().describe("What the task's latest attempt wrote, once it has ended."),
  error: turnError.nullable(),
  prompt: z.string(),
  dependsOn: z.array(z.string()),
  agent: z.string(),
  model: z.string().nullable(),
  attempt: z.int().describe("0 until it starts. Each attempt is a turn in the task's session."),
  sessionId: id.nullable(),
  turnId: id.nullable(),
  deadline: time.nullable(),
  startedAt: time.nullable(),
  endedAt: time.nullable(),
});
export type Task = z.infer<typeof task>;

export const batchSummary = z.object({
  id,
  sessionId: id,
  userId: z.string(),
  turnId: id.nullable().describe("The turn that started it."),
  kind: batchKind,
  status: batchStatus,
  round: z.int().describe("1, and one more for each retry."),
  counts: z.partialRecord(taskStatus, z.int()).describe("How many tasks have each status."),
  callbackTurnId: id.nullable(),
  workflowId: z.string(),
  temporalUrl: z.string().nullable(),
  createdAt: time,
  endedAt: time.nullable(),
});
export type BatchSummary = z.infer<typeof batchSummary>;

export const batch = batchSummary.extend({ tasks: z.array(task) }).meta({ id: "Batch" });
export type Batch = z.infer<typeof batch>;

// What the workflow of a media job carries. Workflows import this file, so it loads no zod.

export interface MediaJobRef {
  jobId: string;
}

/** The items to work on now, and how long until the job should be looked at again. Null once it has ended. */
export type MediaPlan = { itemIds: string[]; waitMs: number } | null;

// Workflows import this file, so it loads no zod.
import { priorities, searchAttributes, workflowTaskTimeout } from "../temporal.config.ts";

type Keywords = { user: string } & Partial<Record<keyof typeof searchAttributes, string>>;

/** What every workflow is started with: its place in the queue, its user's fair share, and what it can be found by. */
export const startOptions = (priority: keyof typeof priorities, keywords: Keywords) =>
  ({
    workflowTaskTimeout,
    priority: { priorityKey: priorities[priority], fairnessKey: keywords.user.slice(0, 64) },
    typedSearchAttributes: Object.entries(keywords).map(([name, value]) => ({
      key: { name: searchAttributes[name as keyof Keywords], type: "KEYWORD" as const },
      value,
    })),
  }) as const;

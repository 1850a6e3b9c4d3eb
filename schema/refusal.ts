import type { z } from "zod";

type Status = 400 | 401 | 403 | 404 | 409 | 410 | 413 | 429 | 502 | 503;

/** A request that cannot be honoured, with words that its sender can act on. */
export class Refusal extends Error {
  readonly status: Status;
  readonly code: string;

  constructor(status: Status, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** Another user's object is missing in the same words as one that never existed. */
export function found<T>(value: T | undefined, kind: string, id: string): T {
  if (value === undefined) throw new Refusal(404, "not_found", `There is no ${kind} with the id "${id}".`);
  return value;
}

/** One clause per problem, each led by the path of its field. */
export const describeIssues = (issues: readonly z.core.$ZodIssue[]): string =>
  issues
    .slice(0, 10)
    .map((issue) => {
      const message = issue.code === "invalid_key" ? describeIssues(issue.issues) : issue.message;
      return issue.path.length > 0 ? `${issue.path.join(".")}: ${message}` : message;
    })
    .join("; ");

import { WorkflowExecutionAlreadyStartedError, type WorkflowOptions } from "@temporalio/client";
import { startOptions } from "../../schema/start-options.ts";
import type { Backend } from "../backend.ts";
import { withDeadline } from "./dispatcher.ts";

export type Services = Pick<Backend, "db" | "link" | "temporal">;

type Options = WorkflowOptions & { args: [object] };

/** The options of a workflow that works for a user who is not waiting for it. */
export const backgroundOptions = (
  { temporal }: Services,
  userId: string,
  workflowId: string,
  input: object,
): Options => ({
  ...startOptions("background", { user: userId }),
  workflowId,
  args: [input],
  taskQueue: temporal.taskQueue,
});

/** Starts the workflow unless it is running. */
export async function ensureRunning({ link }: Services, type: string, options: Options) {
  await withDeadline(link, (client) => client.workflow.start(type, options)).catch((error) => {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  });
}

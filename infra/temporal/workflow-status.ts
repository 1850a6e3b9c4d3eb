import { WorkflowNotFoundError } from "@temporalio/client";
import { type TemporalLink, withDeadline } from "./dispatcher.ts";

export const workflowStatus = (link: TemporalLink, workflowId: string) =>
  withDeadline(link, (client) => client.workflow.getHandle(workflowId).describe()).then(
    ({ status }) => status.name,
    (error) => (error instanceof WorkflowNotFoundError ? ("MISSING" as const) : Promise.reject(error as Error)),
  );

export const isOpen = (status: string): boolean => ["RUNNING", "CONTINUED_AS_NEW", "PAUSED"].includes(status);

import { activityInfo } from "@temporalio/activity";
import { tracing } from "../../infra/telemetry/tracing.ts";

type Activity = (input?: { turnId?: string }, ...rest: unknown[]) => Promise<unknown>;

/** Gives each activity a span, under the span of the turn that its input names. */
export function traceActivities(activities: object): object {
  if (!tracing) return activities;
  const { start, end, within, turnContext } = tracing;
  const traced =
    (name: string, activity: Activity): Activity =>
    async (input, ...rest) => {
      const { workflowExecution, attempt } = activityInfo();
      const span = start(`activity ${name}`, {
        parent: input?.turnId ? await turnContext(input.turnId) : null,
        attributes: { "temporal.workflow.id": workflowExecution?.workflowId, "temporal.activity.attempt": attempt },
      });
      return within(span, () => activity(input, ...rest)).then(
        (result) => (end(span), result),
        (error: Error) => (end(span, error.name), Promise.reject(error)),
      );
    };
  const entries = Object.entries(activities) as [string, Activity][];
  return Object.fromEntries(entries.map(([name, activity]) => [name, traced(name, activity)]));
}

// What the workflows that run in the background carry. Workflows import this file, so it loads no zod.

export interface DeliveryRef {
  deliveryId: string;
  round: number;
}

export interface UpkeepRef {
  sessionId: string;
}

export interface MediaJobRef {
  jobId: string;
}

/** The items to work on now, and how long until the job should be looked at again. Null once it has ended. */
export type MediaPlan = { itemIds: string[]; waitMs: number } | null;

export interface AutomationRef {
  automationId: string;
}

/** Of its schedule, and of its workflows, to which a schedule adds the time. */
export const automationTemporalId = (automationId: string): string => `automation/${automationId}`;

// What the workflows of deliveries and automations carry. Workflows import this file, so it loads no zod.

export interface DeliveryRef {
  deliveryId: string;
  round: number;
}

export interface UpkeepRef {
  sessionId: string;
}

export interface AutomationRef {
  automationId: string;
}

/** Of its schedule, and of its workflows, to which a schedule adds the time. */
export const automationTemporalId = (automationId: string): string => `automation/${automationId}`;

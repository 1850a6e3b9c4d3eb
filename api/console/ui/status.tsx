import { CircleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { words } from "./format.ts";

export type Tone = "good" | "bad" | "warn" | "busy" | "none";

const tones: Record<Exclude<Tone, "none">, string[]> = {
  good: ["completed", "ok", "allowed", "delivered", "connected", "active"],
  bad: ["failed", "error", "timed_out", "denied"],
  warn: ["waiting", "pending", "partial", "unknown", "expired"],
  busy: ["running", "settling"],
};

export const toneOf = (status: string): Tone =>
  (Object.entries(tones).find(([, statuses]) => statuses.includes(status))?.[0] ?? "none") as Tone;

export const Badge = ({ tone = "none", children }: { tone?: Tone; children: ComponentChildren }) => (
  <span class={`badge tone-${tone}`}>{children}</span>
);

/** Any of the API's status words, in its colour. */
export const Status = ({ of }: { of: string }) => (
  <Badge tone={toneOf(of)}>
    <i class="dot" />
    {of === "ok" ? "Done" : words(of)}
  </Badge>
);

/** With `alert`, a screen reader says it at once. */
export const Problem = ({ alert, children }: { alert?: boolean; children: ComponentChildren }) => (
  <p class="notice tone-bad" role={alert ? "alert" : undefined}>
    <CircleAlert /> {children}
  </p>
);

// Between the API's schedule, the form's fields and words.
export interface Schedule {
  cron?: string;
  timeZone?: string;
  every?: string;
  at?: string;
}

export const repeats = {
  daily: "Every day",
  weekdays: "On weekdays",
  weekly: "Every week",
  interval: "At an interval",
  once: "Once",
  cron: "By a cron expression",
  never: "Only on request",
};
export const weekdays = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export type Timing = { repeat: keyof typeof repeats } & Record<
  "time" | "weekday" | "timeZone" | "every" | "at" | "cron",
  string
>;

const two = (value: number | string) => String(value).padStart(2, "0");

/** As a `datetime-local` field takes it. */
const local = (date: Date) => new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export function timingOf(schedule: Schedule | null): Timing {
  const {
    cron,
    every,
    at,
    timeZone = cron ? "UTC" : Intl.DateTimeFormat().resolvedOptions().timeZone,
  } = schedule ?? {};
  const [, minute = "0", hour = "9", days] = /^(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6])$/.exec(cron ?? "") ?? [];
  const byDays = days === "*" ? "daily" : days === "1-5" ? "weekdays" : days ? "weekly" : "cron";
  return {
    repeat: cron ? byDays : every ? "interval" : at ? "once" : "never",
    time: `${two(hour)}:${two(minute)}`,
    weekday: byDays === "weekly" ? days! : "1",
    timeZone,
    every: every ?? "1h",
    at: at ? local(new Date(at)) : "",
    cron: cron ?? "",
  };
}

export function scheduleOf({ repeat, time, weekday, timeZone, every, at, cron }: Timing): Schedule | null {
  if (repeat === "never") return null;
  if (repeat === "interval") return { every };
  if (repeat === "once") return { at: new Date(at).toISOString() };
  if (repeat === "cron") return { cron, timeZone };
  const [hour, minute] = time.split(":").map(Number);
  return { cron: `${minute} ${hour} * * ${{ daily: "*", weekdays: "1-5", weekly: weekday }[repeat]}`, timeZone };
}

const units: Record<string, string> = { ms: "millisecond", s: "second", m: "minute", h: "hour", d: "day" };

export function describeSchedule(schedule: Schedule | null): string {
  const { repeat, time, weekday, timeZone, every, at, cron } = timingOf(schedule);
  const [, amount, unit = ""] = /^([\d.]+)(\D+)$/.exec(every) ?? [];
  return {
    daily: `Every day at ${time}, ${timeZone}`,
    weekdays: `Weekdays at ${time}, ${timeZone}`,
    weekly: `${weekdays[Number(weekday)]}s at ${time}, ${timeZone}`,
    interval: amount === "1" ? `Every ${units[unit]}` : `Every ${amount} ${units[unit]}s`,
    once: `Once, on ${at.replace("T", " at ")}`,
    cron: `Cron ${cron}, ${timeZone}`,
    never: repeats.never,
  }[repeat];
}

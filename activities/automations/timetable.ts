import { MONTHS, type ScheduleSpec, DAYS_OF_WEEK } from "@temporalio/client";
import { Cron, CronPattern } from "croner";
import type { Schedule } from "../../schema/automation.ts";
import { duration } from "../../schema/duration.ts";
import { Refusal } from "../../schema/refusal.ts";

export interface Timetable {
  /** The first due time after this moment, or null when none is left. */
  after(moment: Date): Date | null;
  /** The same times for Temporal. It lacks the time that stands in for a skipped one, which the reconciler notices. */
  spec(): ScheduleSpec;
}

const cronOptions = { mode: "5-part", fixedTimeRule: "no-wildcard" } as const;
const toWholeSecond = (ms: number) => Math.ceil(ms / 1000) * 1000;
const flagged = (flags: number[]) => flags.flatMap((flag, index) => (flag ? [index] : []));
/** Intl takes a name in any case, and Temporal in only one. Throws for an unknown name. */
const zoneName = (timeZone: string) => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;

function cronSpec(cron: string, timezone: string): ScheduleSpec {
  const pattern = new CronPattern(cron, timezone, cronOptions);
  const times = {
    minute: flagged(pattern.minute),
    hour: flagged(pattern.hour),
    month: flagged(pattern.month).map((index) => MONTHS[index]!),
  };
  const dayOfMonth = flagged(pattern.day).map((index) => index + 1);
  const dayOfWeek = flagged(pattern.dayOfWeek).map((index) => DAYS_OF_WEEK[index]!);
  // When both kinds of day are given, cron takes either, and a calendar takes only both.
  const days = pattern.starDOM || pattern.starDOW ? [{ dayOfMonth, dayOfWeek }] : [{ dayOfMonth }, { dayOfWeek }];
  return { timezone, calendars: days.map((each) => ({ ...times, ...each })) };
}

/** Due times are whole seconds. An interval counts from `since`. */
export function timetable({ cron, timeZone = "UTC", every, at }: Schedule, since: Date): Timetable {
  if (cron !== undefined) {
    const times = new Cron(cron, { ...cronOptions, timezone: timeZone });
    return { after: (moment) => times.nextRun(moment), spec: () => cronSpec(cron, zoneName(timeZone)) };
  }
  if (every !== undefined) {
    const [ms, start] = [duration.parse(every), toWholeSecond(since.getTime())];
    return {
      after: (moment) => new Date(start + Math.max(Math.floor((moment.getTime() - start) / ms) + 1, 1) * ms),
      spec: () => ({ intervals: [{ every: ms, offset: start % ms }], startAt: new Date(start + ms) }),
    };
  }
  const due = new Date(toWholeSecond(Date.parse(at!)));
  return {
    after: (moment) => (due > moment ? due : null),
    spec: () => ({ intervals: [{ every: 1000 }], startAt: due, endAt: due }),
  };
}

/** Up to `count` due times, starting with `first`. */
export function dueTimesFrom(table: Timetable, first: Date | null, count: number): Date[] {
  const times: Date[] = [];
  for (let due = first; due && times.length < count; due = table.after(due)) times.push(due);
  return times;
}

const refusal = (field: keyof Schedule, message: string) =>
  new Refusal(400, "invalid_request", `schedule.${field}: ${message}`);

// Temporal's calendars cannot say what the extensions L, W, # and + do.
const plainCron = /^(@(hourly|daily|weekly|monthly|yearly)|([\d\s*,/-]|[a-z]{3})+)$/i;
const tenYearsMs = 3653 * 86_400_000;

function vetZone(timeZone: string): string {
  try {
    if (/^[a-z]/i.test(zoneName(timeZone))) return timeZone;
  } catch {}
  throw refusal("timeZone", `"${timeZone}" is not a time zone. Use an IANA name such as "Europe/Berlin".`);
}

/** Refuses a schedule that cannot be kept, and gives the one to store. */
export function vetSchedule(schedule: Schedule, minIntervalMs: number, now = new Date()): Schedule {
  const { cron, every, at } = schedule;
  const field = cron !== undefined ? "cron" : every !== undefined ? "every" : "at";
  const vetted = cron === undefined ? schedule : { cron, timeZone: vetZone(schedule.timeZone ?? "UTC") };
  if (every !== undefined && (duration.parse(every) % 1000 !== 0 || duration.parse(every) === 0)) {
    throw refusal(field, "Use a whole number of seconds, and at least one.");
  }
  if (at !== undefined && Date.parse(at) <= now.getTime()) {
    throw refusal(field, `${at} is in the past. It is now ${now.toISOString()}.`);
  }
  let times: Date[];
  try {
    if (cron !== undefined && !plainCron.test(cron)) throw new Error("Use five fields of numbers, names and * , - /");
    const table = timetable(vetted, now);
    times = dueTimesFrom(table, table.after(now), 10);
  } catch (error) {
    throw refusal(field, `"${cron}" is not a cron expression. ${(error as Error).message.replace(/^Cron\w*: /, "")}`);
  }
  if (!(Number(times[0]) - now.getTime() <= tenYearsMs)) throw refusal(field, "It is not due within ten years.");
  if (times.slice(1).some((time, index) => time.getTime() - times[index]!.getTime() < minIntervalMs)) {
    throw refusal(field, `Due times must be at least ${minIntervalMs / 1000} seconds apart.`);
  }
  return vetted;
}

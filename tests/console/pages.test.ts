import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { describeSchedule, scheduleOf, timingOf } from "../../api/console/automations/schedule.ts";
import { ticksFor } from "../../api/console/ui/chart-scale.ts";

const field = (max, ...others) => fc.oneof(fc.nat(max).map(String), fc.constantFrom("*", ...others));
const schedules = fc.oneof(
  fc.constant(null),
  fc.record({ every: fc.constantFrom("90s", "1h", "1.5d") }),
  fc.record({ at: fc.nat(10_000).map((days) => new Date(Date.UTC(2030, 0, days, 12, 30)).toISOString()) }),
  fc.record({
    cron: fc
      .tuple(field(59, "*/5"), field(23, "9-17"), fc.constantFrom("*", "*", "1"), field(7, "1-5", "MON"))
      .map(([minute, hour, day, weekday]) => `${minute} ${hour} ${day} * ${weekday}`),
    timeZone: fc.constantFrom("UTC", "Asia/Tokyo"),
  }),
);

test("the form gives back the schedule that it was opened with", () =>
  fc.assert(
    fc.property(schedules, (schedule) => {
      assert.deepEqual(scheduleOf(timingOf(schedule)), schedule && { ...schedule });
      assert.doesNotMatch(describeSchedule(schedule), /undefined|NaN/);
    }),
    { seed: 8, numRuns: 300 },
  ));

test("a schedule is put into words", () =>
  assert.deepEqual(
    [{ cron: "5 8 * * 1-5" }, { cron: "0 17 * * 0", timeZone: "Asia/Tokyo" }, { every: "1h" }, { every: "10m" }].map(
      describeSchedule,
    ),
    ["Weekdays at 08:05, UTC", "Sundays at 17:00, Asia/Tokyo", "Every hour", "Every 10 minutes"],
  ));

test("a chart's axis takes in zero and every value, in a few steps", () =>
  fc.assert(
    fc.property(fc.array(fc.integer()), fc.constantFrom(1e-6, 1, 1e6), (whole, scale) => {
      const values = whole.map((value) => value * scale);
      const ticks = ticksFor(values);
      const slack = (ticks[1] - ticks[0]) / 1e6;
      assert.ok(ticks.length >= 2 && ticks.length <= 6 && ticks.includes(0));
      assert.ok(values.every((value) => value >= ticks[0] - slack && value <= ticks.at(-1) + slack));
    }),
    { seed: 8 },
  ));

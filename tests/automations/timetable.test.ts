import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { planRuns } from "../../activities/automations/plan-runs.ts";
import { dueTimesFrom, timetable } from "../../activities/automations/timetable.ts";

function dueTimes(schedule, from, count) {
  const table = timetable(schedule, new Date(from));
  return dueTimesFrom(table, table.after(new Date(from)), count).map((time) => time.toISOString().slice(5, 16));
}
const berlin = (cron) => ({ cron, timeZone: "Europe/Berlin" });

test("a time of day stays on the clock across both daylight-saving changes, and an interval does not", () => {
  assert.deepEqual(dueTimes(berlin("0 9 * * *"), "2027-03-27T00:00Z", 2), ["03-27T08:00", "03-28T07:00"]);
  assert.deepEqual(dueTimes(berlin("0 9 * * *"), "2027-10-30T00:00Z", 2), ["10-30T07:00", "10-31T08:00"]);
  assert.deepEqual(dueTimes({ every: "1d" }, "2027-03-26T08:00Z", 2), ["03-27T08:00", "03-28T08:00"]);
});

test("a fixed time in the skipped hour is due when that hour ends, and one in the repeated hour is due once", () => {
  const nightly = berlin("30 2 * * *");
  assert.deepEqual(dueTimes(nightly, "2027-03-27T00:00Z", 3), ["03-27T01:30", "03-28T01:00", "03-29T00:30"]);
  assert.deepEqual(dueTimes(nightly, "2027-10-30T00:00Z", 3), ["10-30T00:30", "10-31T00:30", "11-01T01:30"]);
  assert.deepEqual(dueTimes(nightly, "2027-10-31T01:10Z", 1), ["11-01T01:30"]);
  const newYork = { cron: "30 1,13 * * *", timeZone: "America/New_York" };
  assert.deepEqual(dueTimes(newYork, "2027-11-07T00:00Z", 2), ["11-07T05:30", "11-07T18:30"]);
});

test("an hourly expression stays an hour apart through both changes", () => {
  for (const day of ["03-28", "10-31"]) {
    assert.deepEqual(
      dueTimes(berlin("30 * * * *"), `2027-${day}T00:00Z`, 3),
      ["00:30", "01:30", "02:30"].map((time) => `${day}T${time}`),
    );
  }
});

test("a daily time is due once on every local day of a year", async () => {
  const zone = fc.constantFrom("Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago");
  const property = fc.property(zone, fc.nat(3), fc.nat(59), (timeZone, hour, minute) => {
    const start = new Date("2027-01-01T00:00Z");
    const table = timetable({ cron: `${minute} ${hour} * * *`, timeZone }, start);
    const local = new Intl.DateTimeFormat("sv", { timeZone });
    const days = dueTimesFrom(table, table.after(start), 365).map((time) => Date.parse(local.format(time)));
    assert.deepEqual(new Set(days.slice(1).map((day, index) => day - days[index])), new Set([86_400_000]));
  });
  await fc.assert(property, { seed: 5, numRuns: 12 });
});

test("however firings fall, each due time gets one run, and the choices decide which of them start", async () => {
  const limits = { lateAfter: 60_000, maxUnfinishedRuns: 1000 };
  const firings = fc.array(fc.nat(30_000_000), { minLength: 1, maxLength: 8 });
  const property = fc.property(firings, fc.constantFrom("latest", "all", "none"), (times, catchUp) => {
    const table = timetable({ every: "100s" }, new Date(0));
    let nextDueAt = table.after(new Date(0));
    const seen = [];
    for (const now of times) {
      const runs = [];
      while (nextDueAt <= now) {
        const plan = planRuns(table, { nextDueAt, now, catchUp, overlap: "skip", unfinished: 0, limits });
        runs.push(...plan.runs);
        nextDueAt = plan.nextDueAt;
      }
      const latest = runs.slice(-1);
      assert.deepEqual(
        runs.filter(({ status }) => status === "queued"),
        { all: runs, latest, none: latest.filter(({ dueAt }) => now - dueAt <= 60_000) }[catchUp],
      );
      seen.push(...runs.map(({ dueAt }) => dueAt.getTime()));
    }
    const count = Math.floor(Math.max(...times) / 100_000);
    assert.deepEqual(
      seen,
      Array.from({ length: count }, (_, index) => (index + 1) * 100_000),
    );
  });
  await fc.assert(property, { seed: 5 });
});

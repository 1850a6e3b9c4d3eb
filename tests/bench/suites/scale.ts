// Every route, command and periodic query, on an empty database and on one of SCALE_SESSIONS sessions.
// Cost is the number of database pages touched. SCALE_ALL=1 prints every line, and the costliest query of those that grow.
// SCALE_BACKUP=1 also times backup, recover and restore.
import { median, report } from "../measure.ts";
import { commandsMissing } from "../scale/commands.ts";
import { fill, takeSamples } from "../scale/fill.ts";
import { startInstance } from "../scale/instance.ts";
import { timeBackup, walkBackground, walkCommands, walkLongLived, walkRoutes, walkStarts } from "../scale/walk.ts";

const sessions = Number(process.env.SCALE_SESSIONS ?? 100_000);

/** A page of ten items costs up to this much, and an empty database has no ten items to give. */
const floor = 200;

/** An export or a piped list gives all that there is, and may cost what a page does for each ten items of it. */
const isWhole = ({ items, was }) => items > was.items + 200;
const allowance = (row) => Math.max(row.was.pages, floor, isWhole(row) ? (row.items * floor) / 10 : 0);

function describe(row) {
  const { pages, ms, firstMs, items, was } = row;
  const times = ms ? `, ${was.ms.toFixed(0)} to ${ms.toFixed(0)} ms` : "";
  const output =
    isWhole(row) &&
    `${items} items, ${(pages / items).toFixed(1)} pages each, the first after ${firstMs.toFixed(0)} ms`;
  return `${was.pages.toFixed(0)} to ${pages.toFixed(0)} pages${times}${output ? ` (${output})` : ""}`;
}

function compare(title, empty, large) {
  const before = new Map(empty.map((cost) => [cost.name, cost]));
  const rows = large
    .filter(({ name }) => before.has(name))
    .map((cost) => ({ ...cost, was: before.get(cost.name) }))
    .map((row) => ({ ...row, ratio: Math.max(row.pages, floor) / allowance(row) }))
    .toSorted((a, b) => b.ratio - a.ratio);
  const timed = rows.filter((row) => row.ms && !isWhole(row));
  const [slowest] = timed.toSorted((a, b) => b.ms - a.ms);
  const detail = slowest && {
    "median ms": median(timed.map(({ ms }) => ms)),
    "when empty": median(timed.map(({ was }) => was.ms)),
    [`slowest (${slowest.name})`]: slowest.ms,
  };
  const grown = rows.filter(({ ratio }) => ratio > 5);
  report(title, grown.length, `of ${rows.length}`, { detail });
  for (const row of process.env.SCALE_ALL
    ? rows
    : [...grown, ...rows.filter((each) => each.ratio <= 5 && isWhole(each))]) {
    console.log(`  ${row.ratio.toFixed(0).padStart(4)} ×  ${row.name.slice(0, 90)}: ${describe(row)}`);
    if (process.env.SCALE_ALL && row.ratio > 2 && row.query) console.log(`          ${row.query.slice(0, 400)}`);
  }
}

export async function run() {
  await using perdure = await startInstance();
  const samples = await takeSamples(perdure, perdure.as("heavy"));
  const long = { sessions: samples.long.id, automations: samples.automationId };
  const survey = async () => ({
    "periodic queries": await walkBackground(perdure),
    "routes, for the heavy user": await walkRoutes(perdure, "heavy"),
    "routes, on the long session": await walkLongLived(perdure, "heavy", long),
    commands: [...(await walkCommands(perdure, "heavy", long)), ...(await walkStarts(perdure))],
  });
  const empty = await survey();
  await fill(perdure.sql, samples, sessions);
  const [size] = await perdure.sql`select (select count(*) from sessions)::int as sessions,
    (select count(*) from events)::int as events, (select count(*) from turns where session_id = ${long.sessions})::int as turns`;
  console.log(`${size.sessions} sessions and ${size.events} events. The long session has ${size.turns} turns.`);

  console.log("How many touch over five times the pages that they did:");
  const large = await survey();
  for (const [title, costs] of Object.entries(large)) compare(title, empty[title], costs);
  const routes = empty["routes, for the heavy user"];
  compare("routes, for a new user", routes, await walkRoutes(perdure, "light"));
  await perdure.meter.usePlans("force_generic_plan");
  compare("routes, for the heavy user, on generic plans", routes, await walkRoutes(perdure, "heavy"));

  const seconds = process.env.SCALE_BACKUP ? await timeBackup(perdure) : {};
  for (const [name, value] of Object.entries(seconds)) report(name, value, "s");

  // 405 is the whole answer of a route that only says which methods its path takes.
  const refused = [...Object.values(empty), ...Object.values(large)]
    .flat()
    .filter(({ status, failure }) => failure || (status >= 400 && status !== 405))
    .map(({ name, status, failure }) => `${name} (${failure ?? status})`);
  console.log(`Refused, so measured only that far: ${[...new Set(refused)].join(", ") || "none"}`);
  const lines = [...empty.commands.map(({ name }) => name), ...Object.keys(seconds)];
  console.log(`Commands that were not run: ${commandsMissing(lines).join(", ")}`);
}

// Every route, listing command and periodic query, on an empty database and on one of SCALE_SESSIONS sessions.
// Cost is the number of database pages touched. SCALE_ALL=1 prints every line.
import { median, report } from "../measure.ts";
import { fill, takeSamples } from "../scale/fill.ts";
import { startInstance } from "../scale/instance.ts";
import { walkBackground, walkCommands, walkLongLived, walkRoutes } from "../scale/walk.ts";

const sessions = Number(process.env.SCALE_SESSIONS ?? 100_000);

/** A page of ten items costs up to this much, and an empty database has no ten items to give. */
const floor = 200;

/** These read all that they are asked for, so they cost what they give. */
const whole = /export$|notifications\/read$|^DELETE \/v1\/admin\/users/;

function compare(title, empty, large) {
  const before = new Map(empty.map((cost) => [cost.name, cost]));
  const rows = large
    .filter(({ name }) => before.has(name))
    .map((cost) => ({ ...cost, was: before.get(cost.name) }))
    .map((row) => ({ ...row, ratio: Math.max(row.pages, floor) / Math.max(row.was.pages, floor) }))
    .toSorted((a, b) => b.ratio - a.ratio);
  const timed = rows.filter(({ ms }) => ms);
  const [slowest] = timed.filter(({ name }) => !whole.test(name)).toSorted((a, b) => b.ms - a.ms);
  const detail = slowest && {
    "median ms": median(timed.map(({ ms }) => ms)),
    "when empty": median(timed.map(({ was }) => was.ms)),
    [`slowest (${slowest.name})`]: slowest.ms,
  };
  const grown = rows.filter(({ ratio }) => ratio > 5);
  report(title, grown.length, `of ${rows.length}`, { detail });
  for (const { name, ratio, pages, ms, was } of process.env.SCALE_ALL ? rows : grown) {
    const times = ms ? `, ${was.ms.toFixed(0)} to ${ms.toFixed(0)} ms` : "";
    const cost = `${was.pages.toFixed(0)} to ${pages.toFixed(0)} pages${times}`;
    console.log(`  ${ratio.toFixed(0).padStart(4)} ×  ${name.slice(0, 90)}: ${cost}`);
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
    commands: await walkCommands(perdure, "heavy", long),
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

  const refused = [...routes, ...empty.commands].filter(({ status }) => status >= 400);
  console.log(
    `Refused, so measured only that far: ${refused.map(({ name, status }) => `${name} (${status})`).join(", ")}`,
  );
}

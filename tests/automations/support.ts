import { newUser } from "../api/callers.ts";
import { eventually } from "../support/wait.ts";

/** An hour of the day that no test lives to see, in a time zone that is this many hours ahead of UTC. */
export const farHour = (ahead = 0) => (new Date().getUTCHours() + ahead + 12) % 24;

/** Shorthands for one automation. Runs come oldest first. */
export function handleOf(as, id) {
  const path = `/v1/automations/${id}`;
  const runs = async () => (await as.get(`${path}/runs?limit=1000`)).items.toReversed();
  return {
    path,
    runs,
    untilRuns: (check) => eventually(() => runs().then((all) => check(all) && all), String(check)),
    runNow: () => as.post(`${path}/runs`),
    patch: (body) => as.request("PATCH", path, body),
    inbox: async () => (await as.get("/v1/notifications")).items.toReversed(),
  };
}

/** An automation on a model that follows the script, of a new user unless `as` is given. */
export async function automate(perdure, replies, { as = newUser(perdure), ...fields } = {}) {
  const { name, requests } = perdure.mock.script(replies);
  const body = { prompt: "Check the queue", schedule: null, model: `chat/${name}`, ...fields };
  const created = await as.post("/v1/automations", body);
  return { ...created, ...handleOf(as, created.id), as, requests };
}

export const withStatus = (runs, status) => runs.filter((run) => run.status === status);
export const gapsOf = (runs) =>
  runs.slice(1).map(({ dueAt }, index) => Date.parse(dueAt) - Date.parse(runs[index].dueAt));

export const scheduleOf = (perdure, id) =>
  perdure.temporal.schedule
    .getHandle(`automation/${id}`)
    .describe()
    .catch((error) => (error.name === "ScheduleNotFoundError" ? undefined : Promise.reject(error)));

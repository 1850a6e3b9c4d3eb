import { createCaller } from "./caller.ts";
import { check } from "./check.ts";
import { seeded } from "./random.ts";
import { createWorkload } from "./workload.ts";
import { createWorld } from "./world.ts";

/** Sets users, a model and tools around a cluster. `verdict` then lists what they saw go wrong. */
export function prepareRun({ perdure, telegram, urls, harms }, seed, { failing } = {}) {
  const problems = [];
  const random = seeded(`${seed}/users`);
  const world = createWorld(perdure.mock, seeded(`${seed}/world`), { failing });
  const caller = createCaller(urls, seeded(`${seed}/caller`), problems);
  const workload = createWorkload({ caller, telegram, random, temporal: perdure.temporal, problems });

  /** A stored message marks the end of the log. A task's session takes none, and has one turn. */
  async function readAfresh({ id, isTask }) {
    if (!isTask) await caller.post(`/v1/sessions/${id}/messages`, { content: "The end", mode: "store" });
    return perdure.api.events(id, ({ type }) => type === (isTask ? "turn.ended" : "message.stored"));
  }

  return {
    world,
    workload,
    /** Keeps `users` busy with scenes of every kind until `isOver`. */
    async play(users, isOver) {
      const scenes = Object.values(workload.scenes);
      const user = async () => {
        while (!isOver())
          await random
            .pick(scenes)()
            .catch((error) => problems.push(error.message));
      };
      await Promise.all(Array.from({ length: users }, user));
    },
    verdict: async () => [...problems, ...(await check({ notes: workload.notes, world, harms, readAfresh }))],
  };
}

import { trial as mixed } from "./mixed.ts";

/** The mixed run on one process that is API and worker, as `perdure start` is. Only there do turns get a head start. */
export const trial = (say, turns = 1000, seed = 1) => mixed(say, turns, seed, { single: true, users: 4 });

export { turn } from "./turn/turn.ts";
export { automation } from "./automation.ts";
export { mediaJob } from "./media-job.ts";
export { delivery } from "./delivery.ts";
export { batch, specialist } from "./batch/batch.ts";
export { upkeep } from "./upkeep.ts";

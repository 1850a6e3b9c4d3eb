import type { DraftRef } from "../schema/workflow.ts";
import { automationActivities } from "./automations/fire.ts";
import { deliveryActivities } from "./delivery/attempt.ts";
import { batchActivities } from "./delegation/batch-activities.ts";
import type { Dependencies } from "./dependencies.ts";
import { LongRunning } from "./long-running.ts";
import { mediaActivities } from "./media/activities.ts";
import { writeDraft } from "./routing/mixture/write-draft.ts";
import { modelBookkeeping } from "./turn/await-model.ts";
import { bookkeeping } from "./turn/bookkeeping.ts";
import { upkeepActivities } from "./upkeep/activities.ts";
import type { turnActivities } from "./turn/head-start.ts";

export const createActivities = (deps: Dependencies, turns: ReturnType<typeof turnActivities>) => ({
  ...turns.activities,
  writeDraft: new LongRunning(
    ({ turnId, member }: DraftRef) => `${turnId}/${member}`,
    (ref, attempt) => writeDraft(deps, ref, attempt),
  ).activity,
  ...automationActivities(deps),
  ...deliveryActivities(deps),
  ...upkeepActivities(deps),
  ...mediaActivities(deps),
  ...bookkeeping(deps),
  ...batchActivities(deps),
  ...modelBookkeeping(deps),
});

export type Activities = ReturnType<typeof createActivities>;

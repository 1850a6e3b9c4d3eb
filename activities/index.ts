import type { DraftRef, StepRef, TurnRef } from "../schema/workflow.ts";
import { automationActivities } from "./automations/fire.ts";
import { deliveryActivities } from "./delivery/attempt.ts";
import { batchActivities } from "./delegation/batch-activities.ts";
import type { Dependencies } from "./dependencies.ts";
import { longRunning } from "./long-running.ts";
import { writeDraft } from "./routing/mixture/write-draft.ts";
import { runTool } from "./tools/run-tool.ts";
import { modelBookkeeping } from "./turn/await-model.ts";
import { bookkeeping } from "./turn/bookkeeping.ts";
import { callModel } from "./turn/call-model.ts";
import { upkeepActivities } from "./upkeep/activities.ts";

export const createActivities = (deps: Dependencies) => ({
  callModel: longRunning(
    ({ turnId, step }: StepRef) => `${turnId}/${step}`,
    (ref) => callModel(deps, ref),
  ),
  writeDraft: longRunning(
    ({ turnId, member }: DraftRef) => `${turnId}/${member}`,
    (ref) => writeDraft(deps, ref),
  ),
  runTool: longRunning(
    ({ callId }: TurnRef & { callId: string }) => callId,
    (ref) => runTool(deps, ref),
  ),
  ...automationActivities(deps),
  ...deliveryActivities(deps),
  ...upkeepActivities(deps),
  ...bookkeeping(deps),
  ...batchActivities(deps),
  ...modelBookkeeping(deps),
});

export type Activities = ReturnType<typeof createActivities>;

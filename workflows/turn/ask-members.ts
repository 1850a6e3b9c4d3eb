import type { NeedsDrafts } from "../../schema/workflow.ts";
import { calls, untilSeenThrough } from "../activities.ts";
import type { TurnRun } from "./turn-run.ts";

/** Has a mixture's members write their drafts side by side. The turn goes on without one that fails or is lost. */
export async function askMembers(run: TurnRun, { members }: NeedsDrafts): Promise<void> {
  run.doing = "drafting";
  await Promise.all(
    members.map(({ member, model }) =>
      untilSeenThrough(() =>
        calls.writeDraft.executeWithOptions({ summary: `draft: ${model}` }, [{ ...run.ref, member, model }]),
      ),
    ),
  );
}

// The two things that the workflow's policy can ask for, besides another attempt. Each is safe to run twice.
import { log } from "../../infra/log.ts";
import { changeSession } from "../../infra/postgres/db.ts";
import { failTurn } from "../../infra/stores/turn-control.ts";
import { turnState } from "../../infra/stores/turn-state.ts";
import { countQuotaWait } from "../../infra/stores/usage.ts";
import type { FailureReason } from "../../schema/failure.ts";
import { failureText, statusText } from "../../schema/statuses.ts";
import type { ModelWait, TurnRef } from "../../schema/workflow.ts";
import type { Dependencies } from "../dependencies.ts";
import { outcomeOf } from "./outcome.ts";

export function modelBookkeeping({ db }: Dependencies) {
  const { sql } = db;
  const localeOf = async ({ sessionId }: TurnRef) =>
    (await sql<{ locale: string }[]>`select locale from sessions where id = ${sessionId}`)[0]?.locale ?? "en";

  return {
    async waitForModel({ waitingFor, until, model, ...turn }: TurnRef & ModelWait) {
      const message = statusText(await localeOf(turn), waitingFor);
      await changeSession(db, turn, [
        ...(waitingFor === "quota" ? [countQuotaWait(sql, turn.turnId, model)] : []),
        sql`select pause_turn(${turn.turnId}, ${waitingFor}, ${new Date(until)}, ${message})`,
      ]);
    },

    async giveUpOnModels({ reason, ...turn }: TurnRef & { reason: FailureReason }) {
      const message = failureText(await localeOf(turn), reason);
      if (await failTurn(db, turn, { reason, message })) log.warn({ ...turn, status: "failed", reason }, "turn ended");
      return outcomeOf((await turnState(sql, turn))[0]);
    },
  };
}

import type { Sql } from "../../infra/postgres/connect.ts";
import type { HistoryMessage } from "../../schema/message.ts";
import { withAuthors } from "../delegation/equip-turn.ts";
import type { ResolvedModel } from "../routing/models.ts";
import { inlineInvoked } from "../skills/step-skills.ts";
import { withPdfSizes } from "./with-files.ts";

/** Stored messages as the compiler is to read them. */
export const asShown = (sql: Sql, history: readonly HistoryMessage[], model: ResolvedModel, isRoom: boolean) =>
  withPdfSizes(sql, model, withAuthors(inlineInvoked(history), { specialists: isRoom ? [] : null }));

import { getSession } from "../../infra/stores/sessions.ts";
import { listToolCalls } from "../../infra/stores/tool-calls.ts";
import { cancelTurn } from "../../infra/stores/turn-control.ts";
import { awaitTurn, getTurn, listTurns, type TurnRow } from "../../infra/stores/turns.ts";
import { type TemporalSettings, workflowUrl } from "../../infra/temporal/settings.ts";
import { byId, type Page, page, pageQuery } from "../../schema/common.ts";
import { toolCall, type Turn, turn, turnStatus } from "../../schema/turn.ts";
import { turnWorkflowId } from "../../schema/workflow.ts";
import { route } from "../route.ts";
import { waitAtMost, waitQuery } from "../wait.ts";

export function presentTurn(temporal: TemporalSettings, row: TurnRow): Turn {
  const workflowId = turnWorkflowId(row.id);
  return { ...row, workflowId, temporalUrl: workflowUrl(temporal, workflowId) };
}

export const presentTurns = (temporal: TemporalSettings, { items, nextCursor }: Page<TurnRow>): Page<Turn> => ({
  items: items.map((row) => presentTurn(temporal, row)),
  nextCursor,
});

export const turnRoutes = [
  route({
    method: "get",
    path: "/v1/sessions/{id}/turns",
    summary: "List a session's turns, oldest first",
    params: byId,
    query: pageQuery.extend({ status: turnStatus.optional() }),
    returns: page(turn),
    async handle({ db, caller, params, query, temporal }) {
      await getSession(db.sql, caller, params.id);
      return presentTurns(temporal, await listTurns(db.sql, caller, { ...query, sessionId: params.id }));
    },
  }),
  route({
    method: "get",
    path: "/v1/turns/{id}",
    summary: "Read a turn, or wait for it to end",
    params: byId,
    query: waitQuery,
    returns: turn,
    async handle({ db, caller, params, query, signal, temporal }) {
      if (!query.wait) return presentTurn(temporal, await getTurn(db.sql, caller, params.id));
      using wait = waitAtMost(query.wait, signal);
      return presentTurn(temporal, await awaitTurn(db, caller, params.id, wait.signal));
    },
  }),
  route({
    method: "post",
    path: "/v1/turns/{id}/cancel",
    summary: "Cancel a turn. One that has ended stays as it is",
    params: byId,
    returns: turn,
    async handle({ db, caller, params, temporal }) {
      const { sessionId } = await getTurn(db.sql, caller, params.id);
      await cancelTurn(db, { sessionId, turnId: params.id });
      return presentTurn(temporal, await getTurn(db.sql, caller, params.id));
    },
  }),
  route({
    method: "get",
    path: "/v1/turns/{id}/tool-calls",
    summary: "List a turn's tool calls, oldest first",
    params: byId,
    query: pageQuery,
    returns: page(toolCall),
    async handle({ db, caller, params, query }) {
      await getTurn(db.sql, caller, params.id);
      return listToolCalls(db.sql, caller, { ...query, turnId: params.id });
    },
  }),
];

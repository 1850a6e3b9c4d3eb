// All that a token may do. A route that is not listed is refused, and so is a field of a body that is not.
import { getApproval } from "../../infra/stores/approvals.ts";
import { getSession } from "../../infra/stores/sessions.ts";
import { isInConversation } from "../../infra/stores/tokens.ts";
import type { Page } from "../../schema/common.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Grant } from "../../schema/token.ts";
import type { Call } from "../route.ts";
import { showApproval, showMessage, showSession, showTurn } from "./hide.ts";

type Fields = Record<string, unknown>;
export type TokenCall = Call<{ id: string }, Fields, Fields>;

export interface Rule {
  /** The fields that its body may have. With "agent", the token's agent is filled in. */
  fields?: string[];
  /** A specialist or a task may ask too, though the token cannot read their sessions. */
  withTasks?: boolean;
  /** Refuses or narrows the call before it is handled. */
  check?(call: TokenCall, grant: Grant): unknown;
  /** The part of the answer that the token sees. Nothing makes it a 404. */
  show?(answer: never, grant: Grant): unknown;
}

export const notForTokens = (what: string) => new Refusal(403, "forbidden", `${what} is not open to this token.`);

const each =
  <Item>(show: (item: Item, grant: Grant) => unknown) =>
  (page: Page<Item>, grant: Grant) => ({ ...page, items: page.items.flatMap((item) => show(item, grant) ?? []) });

/** Admission checks the user but not the agent. */
const checkSession = ({ db, caller }: TokenCall, id: unknown) =>
  typeof id === "string" && getSession(db.sql, caller, id);

export const rules: Record<string, Rule> = {
  "post /v1/chat": {
    fields: ["content", "sessionId", "agent", "locale"],
    check: (call) => checkSession(call, call.body.sessionId),
  },
  // api/protocols/reply/confine.ts holds what is inside these fields to the grant.
  "post /v1/ai-sdk/chat": { fields: ["id", "messages", "message", "trigger", "messageId", "agent"] },
  "get /v1/ai-sdk/chat/{chatId}/stream": {},
  "post /v1/ag-ui": {
    fields: "threadId runId parentRunId protocolVersion messages tools context state forwardedProps resume".split(" "),
  },
  "post /v1/sessions": { fields: ["agent", "title", "locale"], show: showSession },
  "get /v1/sessions": { show: each(showSession) },
  "get /v1/sessions/{id}": { show: showSession },
  "post /v1/sessions/{id}/messages": {
    fields: ["content", "mode"],
    check(call) {
      if (call.body.mode === "store") throw notForTokens('mode: "store"');
      return checkSession(call, call.params.id);
    },
  },
  "get /v1/sessions/{id}/events": {},
  "get /v1/sessions/{id}/messages": { show: each(showMessage) },
  "get /v1/messages/{id}": { show: showMessage },
  "get /v1/sessions/{id}/turns": { show: each(showTurn) },
  "get /v1/turns/{id}": { show: showTurn },
  "post /v1/turns/{id}/cancel": { show: showTurn },
  "get /v1/turns/{id}/tool-calls": {
    check(_, { toolData }) {
      if (!toolData) throw notForTokens("Tool data");
    },
  },
  "get /v1/blobs/{id}": {
    async check({ db, params }, { toolData }) {
      if (!toolData && !(await isInConversation(db.sql, params.id))) throw notForTokens("This blob");
    },
  },
  "get /v1/approvals": { withTasks: true, show: each(showApproval) },
  "get /v1/approvals/{id}": { withTasks: true, show: showApproval },
  "post /v1/approvals/{id}": {
    withTasks: true,
    fields: ["decision", "input", "reason", "remember", "answer", "isError"],
    async check({ db, caller, params }, { approve }) {
      const { kind } = await getApproval(db.sql, caller, params.id);
      if (kind !== "question" && !approve) throw notForTokens("Deciding an approval");
    },
  },
};

import { createMcpHandler, McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { answerApproval } from "../../activities/permissions/answer-approval.ts";
import { getApproval } from "../../infra/stores/approvals.ts";
import manifest from "../../package.json" with { type: "json" };
import { id } from "../../schema/common.ts";
import { Refusal } from "../../schema/refusal.ts";
import { asFailure } from "../failure.ts";
import type { Call } from "../route.ts";
import { waitAtMost } from "../wait.ts";
import { startOnce } from "./act-once.ts";
import { toolResult, turnResult } from "./mcp-result.ts";
import { cancel, type TurnView, viewTurn, watchTurn } from "./turn-view.ts";

// Clients give up on a call after 60 s unless told otherwise.
const waitSeconds = z.number().min(0).max(600).default(50).describe("How long to wait for the turn to end.");

const askInput = z.strictObject({
  message: z.string().regex(/\S/, "Must not be empty"),
  sessionId: id.optional().describe("From an earlier answer, to go on with that conversation."),
  requestId: z.string().max(255).optional().describe("Any unique text. A repeat with it joins the first call's turn."),
  waitSeconds,
});
const getInput = z.strictObject({ turnId: id, waitSeconds });
const answerInput = z.strictObject({ questionId: id, answer: z.union([z.string(), z.array(z.string())]), waitSeconds });
const cancelInput = z.strictObject({ turnId: id });

/** Waits for the turn, and passes its text on as progress if the client asked for that. */
async function result(call: Call, { mcpReq }: ServerContext, seconds: number, begin: Promise<TurnView>) {
  try {
    const view = await begin;
    using wait = waitAtMost(seconds, call.signal);
    const progressToken = mcpReq._meta?.progressToken;
    const waiting = { ...call, signal: wait.signal };
    const mustAnswer = view.pending[0]?.kind === "question";
    for await (const message of mustAnswer ? [] : watchTurn(waiting, view)) {
      if (progressToken === undefined) continue;
      const params = { progressToken, progress: view.text.length, message };
      await mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
    }
    return toolResult(view);
  } catch (error) {
    return {
      content: [{ type: "text" as const, text: asFailure(error, call.http, call.home).message }],
      isError: true,
    };
  }
}

async function answer(call: Call, { questionId, answer: given }: z.output<typeof answerInput>): Promise<TurnView> {
  const approval = await getApproval(call.db.sql, call.caller, questionId);
  // The caller is a model, and approvals are there for people.
  if (approval.kind !== "question") throw new Refusal(403, "forbidden", "questionId: A person must decide this.");
  await answerApproval(call, approval, { userId: call.caller.userId, source: "user" }, { answer: given });
  return viewTurn(call, approval.turnId);
}

function createServer(call: Call): McpServer {
  const capabilities = { tools: { listChanged: false } };
  const server = new McpServer({ name: "perdure", version: manifest.version }, { capabilities });
  const described = <Input>(description: string, inputSchema: Input) => ({
    description,
    inputSchema,
    outputSchema: turnResult,
  });
  for (const [agent, { description = "" }] of Object.entries(call.config.current.agents)) {
    const tool = described(
      `Sends a message to the agent "${agent}" and gives its answer. ${description}`.trim(),
      askInput,
    );
    server.registerTool(`ask_${agent}`, tool, ({ message, sessionId, requestId, waitSeconds: seconds }, context) => {
      const request = {
        key: requestId ?? call.http.req.header("idempotency-key"),
        identity: [agent, message, sessionId],
      };
      const started = startOnce(call, request, { agent, sessionId, parts: [{ type: "text", text: message }] });
      return result(call, context, seconds, started);
    });
  }
  server.registerTool(
    "get_turn",
    { ...described("Waits for a turn, and gives its whole answer.", getInput), annotations: { readOnlyHint: true } },
    (input, context) => result(call, context, input.waitSeconds, viewTurn(call, input.turnId)),
  );
  server.registerTool(
    "answer_question",
    described("Answers a question that an agent asked, and waits for its turn.", answerInput),
    (input, context) => result(call, context, input.waitSeconds, answer(call, input)),
  );
  server.registerTool("cancel_turn", described("Stops a turn.", cancelInput), (input, context) =>
    result(call, context, 0, cancel(call, input.turnId)),
  );
  return server;
}

/** Keeps nothing between requests, so any replica can serve any of them. */
export function serveMcp(call: Call): Promise<Response> {
  const { url, raw } = call.http.req;
  const request = new Request(url, { method: "POST", headers: raw.headers });
  return createMcpHandler(() => createServer(call)).fetch(request, { parsedBody: call.body });
}

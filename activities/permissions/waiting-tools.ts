// Tools that the worker does not run. Their calls wait as approvals do, and the answer is the result.
import type { ClientTool } from "../../schema/client-tool.ts";
import { plan, question } from "../../schema/question.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import type { Tool } from "../tools/tool.ts";

function execute(): never {
  throw new Error("This tool's result comes from outside.");
}

export const askUser: Tool = {
  ...defineBuiltIn({
    name: "ask_user",
    description: "Asks the user one question and waits for the answer. Use it only when you cannot go on without one.",
    input: question,
    risk: "read",
    execute,
  }),
  waitsAs: "question",
};

export const exitPlanMode: Tool = {
  ...defineBuiltIn({
    name: "exit_plan_mode",
    description: "Shows the user your finished plan. Once they approve it, you get the tools that change things.",
    input: plan,
    risk: "read",
    execute,
  }),
  waitsAs: "plan",
};

export const asTool = ({ input: inputSchema, ...declared }: ClientTool): Tool => ({
  ...declared,
  inputSchema,
  waitsAs: "client_tool",
  idempotent: false,
  timeoutMs: 0,
  // The caller checks it: a pattern in a user's schema could stall the worker.
  check: async () => undefined,
  run: async () => execute(),
});

import { defineConfig } from "perdure";

export default defineConfig({
  // Nobody is awake to approve a URL, so name the hosts that may be read.
  web: { allowedHosts: ["nodejs.org", "www.postgresql.org", "temporal.io"] },
  // One budget covers the editor's turn, its tasks and the digest.
  budgets: { turn: { tokens: 1_000_000 } },
  limits: { batchConcurrency: 3, taskTimeout: "20m" },
  agents: {
    editor: {
      instructions: `Start one task for each source with spawn_subagents, on the agent "researcher", and end your turn.
When the results come, write one digest with links, and name any source that failed. If nothing is new, answer NO_REPLY.`,
      // A task has only the tools that its parent has too.
      tools: ["spawn_subagents", "task_result", "web_fetch"],
    },
    researcher: {
      description: "Reads one source, and reports what is new.",
      instructions: "Read the page that you are given. Report the last day's news in five lines at most, with links.",
      tools: ["web_fetch"],
    },
  },
});

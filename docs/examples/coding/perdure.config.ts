import { defineConfig } from "perdure";

export default defineConfig({
  agents: {
    coder: {
      profile: "coding",
      instructions: "Run the tests with `sh test.sh` before you say that you are done. Do not change the tests.",
      // The last rule that fits wins. Any other command asks.
      rules: [
        { tool: "bash", command: "sh test.sh", decision: "allow" },
        { tool: "bash", command: "git push *", decision: "deny" },
        { tool: "edit", path: "test.sh", decision: "ask" },
        { tool: "write", path: "test.sh", decision: "ask" },
        { path: "*.env", decision: "deny" },
      ],
    },
  },
});

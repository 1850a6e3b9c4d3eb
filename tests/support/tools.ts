// The tools in every test config. Most report to the mock, which counts their runs and can hold them.
import { z } from "zod";

export function testTools(mockUrl) {
  const reporting = (options, { heedsSignal = true } = {}) => ({
    description: "A test tool.",
    input: z.object({ key: z.string() }),
    ...options,
    async execute(input, { signal, ...context }) {
      const body = JSON.stringify({ input, ...context });
      const response = await fetch(`${mockUrl}/tool`, {
        method: "POST",
        body,
        signal: heedsSignal ? signal : undefined,
      });
      return response.json();
    },
  });
  const local = (execute, options = {}) => ({ description: "A test tool.", risk: "write", execute, ...options });

  return {
    look: reporting({ risk: "read" }),
    save: reporting({ risk: "write" }),
    charge: reporting({ risk: "write", idempotent: true }),
    refund: reporting({}),
    deploy: reporting({ category: "outbound" }),
    payout: reporting({ risk: "write", approver: "admin" }),
    shell: reporting({ input: z.object({ key: z.string(), command: z.string() }) }),
    stubborn: reporting({ risk: "write" }, { heedsSignal: false }),
    hurried: reporting({ risk: "write", timeout: "2s" }),
    typed: local(({ count }) => ({ doubled: count * 2 }), {
      input: { type: "object", properties: { count: { type: "integer" } }, required: ["count"] },
    }),
    throws: local(() => Promise.reject(new Error("The warehouse is closed"))),
    exits: local(() => process.exit(3)),
    blocks: local(async ({ ms }) => {
      await fetch(`${mockUrl}/tool`, { method: "POST", body: JSON.stringify({ input: { key: "blocks" } }) });
      for (const end = Date.now() + ms; Date.now() < end;);
      return "done";
    }),
    blocks_later: local(({ ms }) => {
      setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms));
      return "returned";
    }),
    throws_later: local(({ ms, hang }) => {
      setTimeout(() => {
        throw new Error("from a timer");
      }, ms);
      return hang ? new Promise(() => {}) : "returned";
    }),
  };
}

import { z } from "zod";
import { newTasks, taskPrompt } from "../../schema/batch.ts";
import { id } from "../../schema/common.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { inFamily } from "../tools/catalog/family.ts";
import type { Tool } from "../tools/tool.ts";
import { spawn } from "./spawn.ts";

// They count as reads because each call that a task makes is checked against the parent's permissions.
const spawnSubagents = defineBuiltIn({
  name: "spawn_subagents",
  description:
    "Runs tasks in the background, in parallel. A subagent sees only its prompt and the results of the keys in its dependsOn.",
  input: z.object({ tasks: newTasks }),
  risk: "read",
  execute: ({ tasks }, context, backend) => spawn(backend, context, "subagents", tasks),
});

export const delegate = defineBuiltIn({
  name: "delegate",
  description: "Hands a request to a specialist, who replies in this chat. You are called back then. The specialists:",
  input: z.object({ agent: z.string().max(64), prompt: taskPrompt }),
  risk: "read",
  execute: ({ agent, prompt }, context, backend) =>
    spawn(backend, context, "delegation", [{ key: agent, agent, prompt, dependsOn: [] }]),
});

const taskResult = defineBuiltIn({
  name: "task_result",
  description: "Reads the whole result of one task of a batch.",
  input: z.object({ batchId: id, key: z.string().max(64) }),
  risk: "read",
  async execute({ batchId, key }, { sessionId }, { db }) {
    const [task] = await db.sql<{ result: string }[]>`
      select untrusted(format('task="%s" status="%s"', key, t.status), concat_ws(chr(10), error ->> 'message', text)) as result
      from tasks t join batches b on b.id = t.batch_id
      where b.id = ${batchId} and b.session_id = ${sessionId} and key = ${key}`;
    if (!task) throw new Error(`This session has no batch ${batchId} with a task "${key}".`);
    return task.result;
  },
});

export const delegationTools: Tool[] = [
  spawnSubagents,
  delegate,
  ...inFamily({ name: "subagents", summary: "Read a subagent's result that was shortened" }, [taskResult]),
];

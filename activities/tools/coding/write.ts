import { z } from "zod";
import { workspacePath } from "../../../schema/workspace.ts";
import { saveFile } from "../../workspace/files.ts";
import { workspaceOf } from "../../workspace/workspace.ts";
import { defineBuiltIn } from "../built-in/define.ts";

export const write = defineBuiltIn({
  name: "write",
  description: "Creates or replaces a file in the workspace, and makes its folders. To change part of one, use edit.",
  input: z.object({ path: workspacePath, content: z.string() }),
  risk: "write",
  idempotent: true,
  subjects: ({ path }) => ({ path }),
  async execute({ path, content }, { sessionId }, backend) {
    const created = await saveFile(await workspaceOf(backend, sessionId), path, content);
    return `${created ? "Created" : "Replaced"} ${path} (${Buffer.byteLength(content)} bytes).`;
  },
});

import type { Backend } from "../../infra/backend.ts";
import type { ApprovalKind } from "../../schema/approval.ts";
import type { ToolContext } from "../../schema/config.ts";

/** What a call acts on, as the model wrote it. The permission check parses the command and resolves the path. */
export interface Subjects {
  command?: string;
  path?: string;
  url?: string;
}

/** What a tool may tell the permission check beside its risk. The hooks get only input that the tool accepts. */
export interface ToolTraits<Input = unknown> {
  /** Only the admin key can allow a call. */
  approver?: "admin";
  /** Keeps the call from the `auto_review` model: a person decides it. */
  category?: "credentials" | "billing" | "outbound";
  /** The tool never runs here. Its call waits as this kind of approval, and the answer is its result. */
  waitsAs?: Exclude<ApprovalKind, "tool">;
  subjects?(this: void, input: Input): Subjects;
  /** Says why this input needs approval whatever the tool's risk, if it does. The mode `trust` and rules overrule it. */
  needsApproval?(
    this: void,
    input: Input,
    context: Pick<ToolContext, "userId" | "sessionId" | "turnId">,
    backend: Backend,
  ): Promise<string | undefined> | string | undefined;
}

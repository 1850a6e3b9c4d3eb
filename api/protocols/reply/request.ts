import type { NewReply } from "../../../infra/stores/replies.ts";
import type { ApprovalAnswer, ApprovalKind } from "../../../schema/approval.ts";
import type { ClientTool } from "../../../schema/client-tool.ts";
import type { FileUpload } from "../../../schema/file.ts";
import type { TurnOptions } from "../../../schema/turn-options.ts";
import type { Entry } from "./transcript.ts";

/** What sets a protocol's replies apart. */
export interface Manner {
  /** What its client can settle. A reply ends when the turn waits for one of these, and outwaits the rest. */
  settles: readonly ApprovalKind[];
  /** Each reply reads its turn from the start, and the projection leaves out what the client has. */
  replays: boolean;
}

/** A protocol's request, in the form that all of them share. */
export interface ReplyRequest {
  manner: Manner;
  agent: string;
  model?: string;
  /** The client's own name for the conversation. */
  chat?: string;
  entries: Entry[];
  /** The request's name for the entries, for errors. */
  field: string;
  /** The entries are not the whole history: they follow this reply. */
  previousId?: string;
  /** Decisions, by the id of their approval. */
  decisions?: Map<string, (kind: ApprovalKind) => ApprovalAnswer>;
  /** Goes with a new message, and is no part of the client's history. */
  page?: FileUpload;
  tools?: ClientTool[];
  outputSchema?: Record<string, unknown>;
  options?: TurnOptions;
  attempt: NewReply["attempt"];
  /** What else tells this request from another with the same body. */
  nonce?: string;
  echo?: Record<string, unknown>;
}

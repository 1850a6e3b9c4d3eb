import type { Command } from "commander";
import type { Approval, ApprovalAnswer } from "../schema/approval.ts";
import { visibleText } from "../schema/visible-text.ts";
import { listAll, request } from "./connect.ts";

export function addApprovalCommands(program: Command): void {
  const approvals = program
    .command("approvals")
    .description("list and answer what turns are waiting for")
    .option("--all-users", "for every user; needs the admin key");
  const base = () => (approvals.opts().allUsers ? "/v1/admin/approvals" : "/v1/approvals");
  const send = async (id: string, answer: ApprovalAnswer) => {
    await request("POST", `${base()}/${encodeURIComponent(id)}`, answer);
  };

  approvals
    .command("list")
    .description("list the open ones")
    .action(async () => {
      for await (const { id, userId, kind, name, input } of listAll<Approval>(`${base()}?status=pending`)) {
        console.log(visibleText([id, userId, kind, name, JSON.stringify(input)].join("\t")));
      }
    });
  approvals
    .command("allow <id>")
    .description("allow a call or approve a plan")
    .option("--remember", "for the rest of the session")
    .action((id: string, { remember }: { remember?: boolean }) => send(id, { decision: "allow", remember }));
  approvals
    .command("deny <id> [reason]")
    .description("deny a call or a plan, or decline a question")
    .action((id: string, reason?: string) => send(id, { decision: "deny", reason }));
  approvals
    .command("answer <id> <answer...>")
    .description("answer a question; quote an answer of several words")
    .action((id: string, answers: string[]) => send(id, { answer: answers.length > 1 ? answers : answers[0] }));
}

import type { Command } from "commander";
import type { ApprovalAnswer } from "../schema/approval.ts";
import { api, byId } from "./connect.ts";
import { print, printEach } from "./output.ts";

export function addApprovalCommands(program: Command): void {
  const approvals = program
    .command("approvals")
    .description("list and answer what turns are waiting for")
    .option("--all-users", "for every user; needs the admin key");
  const base = () => (approvals.opts().allUsers ? "/v1/admin/approvals" : "/v1/approvals");
  const send = async (id: string, answer: ApprovalAnswer) => {
    const approval = await api().post(`${base()}/{id}` as const, { ...byId(id), body: answer });
    print(approval, approval.id, approval.status);
  };

  approvals
    .command("list", { isDefault: true })
    .description("print each open one's id, user, kind, tool and input")
    .action(() =>
      printEach(api().list(base(), { query: { status: "pending" } }), (each) => [
        each.id,
        each.userId,
        each.kind,
        each.name,
        JSON.stringify(each.input),
      ]),
    );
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

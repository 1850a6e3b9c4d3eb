import { getApproval } from "../../infra/stores/approvals.ts";
import { asRefusal } from "../../infra/postgres/errors.ts";
import { refuseSuspended } from "../../infra/stores/suspensions.ts";
import type { Approval } from "../../schema/approval.ts";
import { Refusal } from "../../schema/refusal.ts";
import { answerApproval } from "../permissions/answer-approval.ts";
import { outcomeOf, readAnswer } from "./cards.ts";
import type { Visit } from "./threads.ts";

/** Only what was put to this chat can be answered from it. */
async function findCard({ db: { sql }, thread }: Visit, idStart: string): Promise<Approval | undefined> {
  const [card] = await sql<{ id: string }[]>`
    select a.id from channel_cards c join approvals a on a.id = c.approval_id
    where thread_id = ${thread.id} and starts_with(c.approval_id::text, ${idStart})
    order by a.status <> 'pending', a.ordinal limit 1`;
  return card && getApproval(sql, "everyone", card.id);
}

/** The right person is the one whose message started the turn. */
async function answer(visit: Visit, approval: Approval, verb: string, rest: string): Promise<string> {
  const { db, userId } = visit;
  if (approval.userId !== userId) throw new Refusal(403, "forbidden", "This is not yours to answer.");
  const given = readAnswer(approval, verb, rest);
  if (!given) throw new Refusal(400, "invalid_request", "That does not answer it. Please reply as its message says.");
  await refuseSuspended(db.sql, userId).catch((error) => Promise.reject(asRefusal(error) as Error));
  return `${outcomeOf(await answerApproval(visit, approval, { userId, source: "user", isPublic: true }, given))}.`;
}

export async function answerByPress(visit: Visit, data: string): Promise<string> {
  const [id = "", verb = "", rest = ""] = data.split(" ");
  const approval = id.length === 36 ? await findCard(visit, id) : undefined;
  return approval ? answer(visit, approval, verb, rest) : "This is no longer open.";
}

/** Says whether the text was a reply code. */
export async function answerByCode(visit: Visit, text: string): Promise<boolean> {
  const [, verb, code, rest = ""] = /^[/!]?(allow|deny|answer)\s+([\da-f]{4})(?:\s(.*))?$/is.exec(text.trim()) ?? [];
  const approval = code && (await findCard(visit, code.toLowerCase()));
  if (approval) await answer(visit, approval, verb!.toLowerCase(), rest.trim());
  return Boolean(approval);
}

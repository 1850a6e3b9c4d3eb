import { createInterface } from "node:readline/promises";
import type { ApprovalAnswer } from "../schema/approval.ts";
import type { SessionEvent } from "../schema/event.ts";
import type { Question } from "../schema/question.ts";
import { visibleText } from "../schema/visible-text.ts";
import { request } from "./connect.ts";

type Request = Extract<SessionEvent, { type: "approval.requested" }>;

interface Prompt {
  shown: string;
  line: string;
  read(reply: string): ApprovalAnswer;
}

function questionPrompt({ question, choices = [], multiple }: Question): Prompt {
  const choiceOf = (word: string) => (/^\d+$/.test(word) ? choices[Number(word) - 1] : undefined);
  return {
    shown: [question, ...choices.map((choice, index) => `  ${index + 1}. ${choice}`)].join("\n"),
    line: `${multiple ? "Answers, such as 1,3" : "Answer"} (nothing to decline): `,
    read(reply) {
      if (reply === "") return { decision: "deny" };
      const picked = (multiple ? reply.split(/[\s,]+/) : [reply]).map(choiceOf);
      if (choices.includes(reply) || picked.includes(undefined)) return { answer: reply };
      return { answer: multiple ? picked : picked[0] };
    },
  };
}

function promptFor({ kind, name, input, detail, remembers }: Request): Prompt {
  if (kind === "question") return questionPrompt(input as Question);
  return {
    shown: kind === "plan" ? String(input.plan) : `${name} ${JSON.stringify(input)} needs approval. ${detail}`,
    line: `${kind === "plan" ? "Approve this plan" : "Allow it"}? [y/${remembers ? "always/" : ""}N, or say why not] `,
    read(reply) {
      if (/^y(es)?$/i.test(reply)) return { decision: "allow" };
      if (/^a(lways)?$/i.test(reply)) return { decision: "allow", remember: true };
      return { decision: "deny", reason: /^no?$/i.test(reply) ? undefined : reply };
    },
  };
}

/** Puts a turn's approvals and questions to the terminal one at a time. One that is settled elsewhere is dropped. */
export function createPrompts(note: (words: string) => void, cancel: () => void) {
  const open = new Map<string, AbortController>();
  let queue = Promise.resolve();

  async function ask(event: Request, signal: AbortSignal): Promise<void> {
    const { approvalId, kind } = event;
    const prompt = promptFor(event);
    note(visibleText(prompt.shown));
    // What is piped in is the message or data, and must never pass for consent.
    if (!process.stdin.isTTY) {
      const command = kind === "question" ? `answer ${approvalId} "…"` : `allow ${approvalId}`;
      return note(`Waiting. To go on: perdure approvals ${command}`);
    }
    while (!signal.aborted) {
      using terminal = createInterface({ input: process.stdin, output: process.stderr });
      const reply = await terminal.question(prompt.line, { signal }).catch(() => undefined);
      if (reply === undefined) return signal.aborted ? undefined : cancel();
      try {
        await request("POST", `/v1/approvals/${approvalId}`, prompt.read(reply.trim()));
        return;
      } catch (error) {
        note((error as Error).message);
      }
    }
  }

  return {
    add(event: Request): void {
      const settled = new AbortController();
      open.set(event.approvalId, settled);
      queue = queue.then(() => (settled.signal.aborted ? undefined : ask(event, settled.signal)));
    },
    drop: (approvalId: string): void => open.get(approvalId)?.abort(),
  };
}

import type { ApprovalAnswer } from "../schema/approval.ts";
import type { SessionEvent } from "../schema/event.ts";
import type { Question } from "../schema/question.ts";
import { visibleText } from "../schema/visible-text.ts";
import { patientApi } from "./connect.ts";
import type { Screen } from "./show-event.ts";

type Request = Omit<Extract<SessionEvent, { type: "approval.requested" }>, "type">;

/** Reads a reply from the terminal. It gives none once the signal aborts or the user leaves. */
export type Ask = (line: string, signal: AbortSignal) => Promise<string | undefined>;
export type Prompts = ReturnType<typeof createPrompts>;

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
export function createPrompts(screen: Screen, ask?: Ask) {
  const open = new Map<string, AbortController>();
  let queue = Promise.resolve();

  async function put(event: Request, signal: AbortSignal): Promise<void> {
    const { approvalId: id, kind } = event;
    const prompt = promptFor(event);
    screen.note(visibleText(prompt.shown));
    if (!ask) {
      const command = kind === "question" ? `answer ${id} "…"` : `allow ${id}`;
      return screen.note(`Waiting. To go on: perdure approvals ${command}`);
    }
    while (!signal.aborted) {
      const reply = await ask(prompt.line, signal);
      if (reply === undefined) return;
      try {
        await patientApi().post("/v1/approvals/{id}", { params: { id }, body: prompt.read(reply.trim()) });
        return;
      } catch (error) {
        screen.note((error as Error).message);
      }
    }
  }

  return {
    add(event: Request): void {
      // A client tool's call is for the program that brought the tool.
      if (open.has(event.approvalId) || event.kind === "client_tool") return;
      const settled = new AbortController();
      open.set(event.approvalId, settled);
      queue = queue.then(() => (settled.signal.aborted ? undefined : put(event, settled.signal)));
    },
    drop: (approvalId: string): void => open.get(approvalId)?.abort(),
  };
}

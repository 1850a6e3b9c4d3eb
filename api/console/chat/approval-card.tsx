import "./approval.css";
import { ListChecks, MessageCircleQuestion, Pencil, Plug, ShieldAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Question } from "../../../schema/question.ts";
import { visibleText } from "../../../schema/visible-text.ts";
import type { Approval, BodyOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction, useMe } from "../data/queries.ts";
import { visibleJson } from "../text/code.tsx";
import { Button } from "../ui/button.tsx";
import { dateTime } from "../ui/format.ts";
import { InputView, type ToolInput } from "./tool-views.tsx";

type Decision = BodyOf<"post", "/v1/approvals/{id}">;

const kinds = {
  tool: { icon: ShieldAlert, yes: "Allow", no: "Deny", note: "Reason for a denial (optional)" },
  plan: { icon: ListChecks, yes: "Approve", no: "Keep planning", note: "What should change? (optional)" },
  question: { icon: MessageCircleQuestion, yes: "Answer", no: "Decline", note: "Your own answer" },
  client_tool: { icon: Plug, yes: "Send the result", no: "Decline", note: "The tool's result" },
};

/** Characters that hide or reorder text are spelled out, so that what is approved is what was read. */
const unmasked = (input: ToolInput) =>
  JSON.parse(JSON.stringify(input), (_, value: unknown) =>
    typeof value === "string" ? visibleText(value) : value,
  ) as ToolInput;

function decisionOf({ kind, input }: Approval, form: FormData, allow: boolean): Decision {
  const text = (name: string) => (form.get(name) as string | null)?.trim() || undefined;
  const [note, edited] = [text("note"), text("input")];
  const remember = form.has("remember") || undefined;
  if (!allow) return { decision: "deny", reason: note, remember };
  if (kind === "tool" || kind === "plan")
    return { decision: "allow", remember, input: edited ? (JSON.parse(edited) as ToolInput) : undefined };
  const picked = [...form.getAll("choice"), ...(note ? [note] : [])];
  if (picked.length === 0) throw new Error("Choose or write an answer first.");
  return { answer: kind === "question" && input.multiple ? picked : picked.at(-1) };
}

/** Whatever a turn waits for from a person: a decision on a call or a plan, an answer, or a client tool's result. */
export function ApprovalCard({ approval }: { approval: Approval }) {
  const { id, kind, name, input, detail, remembers, approver, expiresAt } = approval;
  const { icon: Icon, yes, no, note } = kinds[kind];
  const me = useMe();
  const [editing, setEditing] = useState(false);
  const { run, busy } = useAction(
    async ({ currentTarget, submitter }: { currentTarget: HTMLFormElement; submitter: HTMLElement | null }) => {
      const body = decisionOf(approval, new FormData(currentTarget), submitter?.getAttribute("value") === "allow");
      await api.post(me?.admin ? "/v1/admin/approvals/{id}" : "/v1/approvals/{id}", { params: { id }, body });
    },
  );
  const asked = kind === "question" ? (input as Question) : undefined;
  const title =
    asked?.question ??
    (kind === "plan" ? "Approve this plan?" : kind === "tool" ? `Allow ${name}?` : `${name} needs a result`);
  const blocked = approver === "admin" && !me?.admin;
  return (
    <form
      class={`card stack approval ${kind === "tool" ? "tone-warn" : "tone-busy"}`}
      aria-label={title}
      onSubmit={(event) => (
        event.preventDefault(),
        run({ currentTarget: event.currentTarget, submitter: event.submitter })
      )}
    >
      <div class="approval-head">
        <Icon />
        <div class="grow">
          <h2 class="verbatim">{visibleText(title)}</h2>
          {detail && <p class="muted">{visibleText(detail)}</p>}
        </div>
      </div>
      {editing ? (
        <textarea name="input" aria-label="Input, as JSON" spellcheck={false} defaultValue={visibleJson(input)} />
      ) : (
        !asked && <InputView name={name} input={unmasked(input)} />
      )}
      {asked?.choices && (
        <div class="stack tight">
          {asked.choices.map((choice) => (
            <label key={choice} class="check choice">
              <input type={asked.multiple ? "checkbox" : "radio"} name="choice" value={choice} /> {visibleText(choice)}
            </label>
          ))}
        </div>
      )}
      {asked?.freeText !== false && !blocked && <textarea name="note" rows={1} aria-label={note} placeholder={note} />}
      {remembers && !blocked && (
        <label class="check">
          <input type="checkbox" name="remember" />
          <span>
            Decide the same for <code>{visibleText(remembers)}</code> from now on in this chat
          </span>
        </label>
      )}
      <div class="row wrap end">
        <small class="deadline">
          {blocked ? "Waiting for an admin" : "Waiting"} until {dateTime(expiresAt)}
        </small>
        <div class="row">
          {kind === "tool" && !blocked && (
            <Button kind="quiet" icon={Pencil} aria-pressed={editing} onClick={() => setEditing(!editing)}>
              Edit
            </Button>
          )}
          <Button type="submit" value="deny" disabled={busy}>
            {no}
          </Button>
          <Button type="submit" value="allow" kind="primary" disabled={busy || blocked}>
            {yes}
          </Button>
        </div>
      </div>
    </form>
  );
}

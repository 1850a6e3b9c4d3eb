import { ArrowUp, ListChecks, Paperclip, Square } from "lucide-preact";
import type { Session } from "../../client/index.ts";
import { useAction } from "../data/queries.ts";
import { IconButton } from "../ui/button.tsx";
import { useFilePicker } from "../ui/file-picker.tsx";
import { attach, Attached, type Attachment } from "./attachments.tsx";
import type { Command } from "./completions.ts";
import { DropTarget } from "./drop-target.tsx";
import { MessageBox } from "./message-box.tsx";
import { AgentMenu, ModelMenu, ModeMenu, type SettingsProps } from "./settings.tsx";
import { unsent, unsentFiles } from "./unsent.ts";

export type Content = (Attachment["part"] | { type: "text"; text: string })[];
type Mode = "queue" | "steer";

interface Props extends SettingsProps {
  session?: Session;
  commands?: Command[];
  onSend: (content: Content, mode: Mode) => Promise<void>;
  /** Given while a turn is active. */
  onStop?: () => void;
}

export function Composer({ session, commands = [], onSend, onStop, ...choices }: Props) {
  const text = unsent(session?.id);
  const attached = unsentFiles(session?.id);
  const add = useAction(async (files: File[]) => {
    for (const file of files) {
      const attachment = await attach(file);
      attached.value = [...attached.value, attachment];
    }
  });
  const picker = useFilePicker(add.run);
  // The field is free for the next message at once, and gets this one back if it is refused.
  const send = useAction(async ({ words, files, mode }: { words: string; files: Attachment[]; mode: Mode }) => {
    const content: Content = [
      ...files.map(({ part }) => part),
      ...(words ? [{ type: "text" as const, text: words }] : []),
    ];
    await onSend(content, mode).catch((error: unknown) => {
      text.value = [words, text.value].join("\n").trim();
      attached.value = [...files, ...attached.value];
      throw error;
    });
  });
  const empty = text.value.trim() === "" && attached.value.length === 0;
  function submit(mode: Mode) {
    if (empty || add.busy || (send.busy && !session)) return;
    send.run({ words: text.value.trim(), files: attached.value, mode });
    text.value = "";
    attached.value = [];
  }
  function paste(event: ClipboardEvent) {
    const data = event.clipboardData!;
    // Office programs put a picture of the copied text beside it.
    if (data.files.length === 0 || ["text/plain", "text/html"].every((type) => data.types.includes(type))) return;
    event.preventDefault();
    add.run([...data.files]);
  }
  const plan = {
    name: "plan",
    icon: ListChecks,
    description: "Plan first, or stop doing so",
    run: () => choices.onChange({ planMode: !choices.settings.planMode }),
  };

  return (
    <div class="composer" onPaste={paste}>
      <DropTarget onDrop={add.run} />
      {attached.value.length > 0 && (
        <ul class="row wrap" aria-label="Attachments">
          {attached.value.map((each, index) => (
            <Attached
              key={index}
              attachment={each}
              onRemove={() => (attached.value = attached.value.toSpliced(index, 1))}
            />
          ))}
        </ul>
      )}
      <MessageBox
        text={text}
        session={session}
        placeholder={onStop ? "Queue a follow-up" : "Ask anything, @ to mention, / for skills"}
        commands={[plan, ...commands]}
        onEnter={(now) => submit(now ? "steer" : "queue")}
        onEscape={onStop}
      />
      <div class="tools">
        {picker.field}
        <IconButton label="Attach files" icon={Paperclip} busy={add.busy} onClick={picker.open} />
        <ModeMenu {...choices} />
        <AgentMenu {...choices} />
        <span class="grow" />
        <ModelMenu {...choices} />
        {onStop && <IconButton class="round stop" kind="plain" label="Stop" icon={Square} onClick={onStop} />}
        {!(onStop && empty) && (
          <IconButton
            class="round"
            kind="primary"
            label={onStop ? "Queue" : "Send"}
            icon={ArrowUp}
            disabled={empty}
            busy={send.busy && empty}
            onClick={() => submit("queue")}
          />
        )}
      </div>
    </div>
  );
}

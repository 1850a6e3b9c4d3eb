import { CornerDownRight, X } from "lucide-preact";
import { api } from "../data/api.ts";
import { useAction } from "../data/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { useConversation } from "./conversation.ts";

/** The messages that wait for the active turn to end. */
export function Queue() {
  const { transcript, active } = useConversation();
  const steer = useAction((id: string) => api.post("/v1/messages/{id}/steer", { params: { id } }));
  const cancel = useAction((turnId: string) => api.cancel(turnId));
  const queued = transcript.value?.pending.filter(
    ({ turnId, author }) => author && turnId && turnId !== active.value?.id,
  );
  if (!queued?.length) return null;
  return (
    <ul class="queue" aria-label="Queued messages">
      {queued.map(({ id, turnId, text }) => (
        <li key={id} class="row">
          <CornerDownRight class="muted" />
          <span class="clip grow">{text || "Attachment"}</span>
          <Button
            kind="quiet"
            title="Steer the running turn with this message"
            disabled={steer.busy}
            onClick={() => steer.run(id)}
          >
            Send now
          </Button>
          <IconButton label="Remove from the queue" icon={X} onClick={() => cancel.run(turnId!)} />
        </li>
      ))}
    </ul>
  );
}

import type { Message } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction } from "../data/queries.ts";
import { ask } from "../ui/dialog.tsx";
import { plural } from "../ui/format.ts";
import { toast } from "../ui/toast.tsx";
import { useConversation } from "./conversation.ts";
import { unsent } from "./unsent.ts";

/** Takes the chat back to just before a message, and puts its text in the composer. */
export function useRewind() {
  const { id } = useConversation();
  const params = { id };
  const undo = useAction(() => api.post("/v1/sessions/{id}/rewind/undo", { params }));
  return useAction(async ({ turnId, text }: { turnId: string; text: string }) => {
    const given = await ask({
      title: "Rewind to this message?",
      text: "It and everything after it leave the conversation. What tools did outside the workspace stays done.",
      action: "Rewind",
      fields: (
        <label class="check">
          <input type="checkbox" name="files" defaultChecked /> Also take back the changes to files
        </label>
      ),
    });
    if (!given) return;
    const body = { turnId, files: "files" in given };
    const { restored, skipped } = await api.post("/v1/sessions/{id}/rewind", { params, body });
    unsent(id).value ||= text;
    const report = [
      "Rewound.",
      restored.length > 0 ? `${plural(restored.length, "file")} restored.` : "",
      skipped.length > 0
        ? `Left as they are: ${skipped
            .slice(0, 5)
            .map(({ path }) => path)
            .join(", ")}${skipped.length > 5 ? " and more" : ""}.`
        : "",
    ];
    toast(report.join(" ").trim(), { action: { label: "Undo", run: () => undo.run() } });
  });
}

/** Sends a turn's messages again, in place of that turn. */
export function useRetry() {
  const { id } = useConversation();
  const params = { id };
  return useAction(async ({ turnId, messages }: { turnId: string; messages: Message[] }) => {
    const content = messages
      .flatMap(({ role, parts }) => (role === "user" ? parts : []))
      .filter((part) => part.type === "file" || part.type === "text")
      .map((part) =>
        part.type === "file"
          ? { type: "document", id: part.blobId, name: part.name }
          : { type: "text", text: part.text },
      );
    await api.post("/v1/sessions/{id}/rewind", { params, body: { turnId, files: false } });
    await api.send(id, content).catch(async (error: unknown) => {
      await api.post("/v1/sessions/{id}/rewind/undo", { params });
      throw error;
    });
  });
}

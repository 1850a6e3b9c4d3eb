import { Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../data/api.ts";
import { useAction } from "../data/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ask, Dialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";

interface TextProps {
  title: string;
  text?: string;
  save: (text: string) => Promise<unknown>;
  onClose: () => void;
}

const TextDialog = ({ title, text, save, onClose }: TextProps) => (
  <Dialog title={title} wide onClose={onClose}>
    <Form action="Save" save={(values) => save(values.text!)} onClose={onClose}>
      <textarea class="tall" name="text" aria-label="Text" required defaultValue={text} />
    </Form>
  </Dialog>
);

export function AddButton(props: Pick<TextProps, "title" | "save">) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button kind="primary" icon={Plus} onClick={() => setOpen(true)}>
        Add
      </Button>
      {open && <TextDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

interface Props {
  path: "/v1/memories/{id}" | "/v1/learnings/{id}";
  id: string;
  /** Left out for an item whose text cannot be corrected. */
  text?: string;
}

export function ItemActions({ path, id, text }: Props) {
  const [editing, setEditing] = useState(false);
  const forget = useAction(async () => {
    const warning = "It is deleted for good, and agents no longer recall it. The chat that it came from stays.";
    if (await ask({ title: "Forget this?", text: warning, action: "Forget", danger: true }))
      await api.delete(path, { params: { id } });
  });
  const save = (changed: string) => api.patch(path, { params: { id }, body: { text: changed } });
  return (
    <>
      {text !== undefined && <IconButton label="Edit" icon={Pencil} onClick={() => setEditing(true)} />}
      <IconButton label="Forget" icon={Trash2} onClick={() => forget.run()} />
      {editing && <TextDialog title="Edit" text={text} save={save} onClose={() => setEditing(false)} />}
    </>
  );
}

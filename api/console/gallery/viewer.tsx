import { Download, Sparkles, Tag, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../data/api.ts";
import { download, useObjectUrl } from "../data/files.ts";
import { useAction } from "../data/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ask, Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/form.tsx";
import { bytes } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import { Badge } from "../ui/status.tsx";
import { Time } from "../ui/time.tsx";
import { type GalleryFile, splitTags, useContent } from "./content.ts";
import { Generate } from "./generate.tsx";

export function Viewer({ file, onClose }: { file: GalleryFile; onClose: () => void }) {
  const { id, kind, name, prompt, tags, mediaType } = file;
  const content = useContent(id);
  const url = useObjectUrl(content.data);
  const [editing, setEditing] = useState(false);
  const describe = useAction(async () => {
    const fields = (
      <>
        <Field label="Name">
          <input name="name" defaultValue={name} required maxLength={255} />
        </Field>
        <Field label="Tags" hint="Separated by commas">
          <input name="tags" defaultValue={tags.join(", ")} />
        </Field>
      </>
    );
    const given = await ask({ title: "Name and tags", action: "Save", fields });
    if (given)
      await api.patch("/v1/media/{id}", { params: { id }, body: { name: given.name, tags: splitTags(given.tags) } });
  });
  const remove = useAction(async () => {
    if (!(await ask({ title: `Delete this ${kind}?`, text: "This cannot be undone.", action: "Delete", danger: true })))
      return;
    await api.delete("/v1/media/{id}", { params: { id } });
  });
  if (editing) return <Generate reference={file} onClose={onClose} />;
  const savedAs = /\.(png|jpe?g|gif|webp|mp4|webm)$/i.test(name) ? name : `${name}.${mediaType.split("/")[1]}`;
  return (
    <Dialog title={name} wide onClose={onClose}>
      <Loaded query={content}>
        {() => (
          <div class="stage">
            {kind === "video" ? <video src={url} controls /> : <img src={url} alt={prompt ?? name} />}
          </div>
        )}
      </Loaded>
      {prompt && prompt !== name && <p class="verbatim">{prompt}</p>}
      <div class="row wrap">
        {tags.map((tag) => (
          <Badge key={tag}>{tag}</Badge>
        ))}
        <small>
          {file.model ?? "Imported"} · {bytes(file.size)} · <Time at={file.createdAt} />
        </small>
      </div>
      <div class="row">
        <IconButton label="Name and tags" icon={Tag} onClick={() => describe.run()} />
        <IconButton label="Delete" icon={Trash2} onClick={() => remove.run()} />
        <span class="grow" />
        {kind === "image" && (
          <Button icon={Sparkles} onClick={() => setEditing(true)}>
            Edit
          </Button>
        )}
        <Button icon={Download} disabled={!content.data} onClick={() => download(content.data!, savedAs)}>
          Download
        </Button>
      </div>
    </Dialog>
  );
}

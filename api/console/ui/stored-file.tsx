import { Download, FileText } from "lucide-preact";
import { useState } from "preact/hooks";
import type { FilePart } from "../../../schema/file.ts";
import { download, fetchBlob, useBlob, useObjectUrl } from "../data/files.ts";
import { useAction } from "../data/queries.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { bytes } from "./format.ts";

function Picture({ file: { blobId, name = "Image" } }: { file: FilePart }) {
  const { data, error } = useBlob(blobId);
  const url = useObjectUrl(data);
  const [large, setLarge] = useState(false);
  return (
    <>
      <button type="button" class="picture" aria-label={`Enlarge ${name}`} onClick={() => setLarge(true)}>
        {url ? <img src={url} alt={name} /> : error?.message}
      </button>
      {large && data && (
        <Dialog title={name} wide onClose={() => setLarge(false)}>
          <img src={url} alt={name} />
          <div class="row end">
            <Button icon={Download} onClick={() => download(data, name)}>
              Download
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

/** A file in a message or a tool's result: an image is shown, and anything else is a download. */
export function StoredFile({ file }: { file: FilePart }) {
  const { blobId, name = "File", size, mediaType } = file;
  const save = useAction(async () => download(await fetchBlob(blobId), name));
  if (/^image\/(png|jpeg|gif|webp)$/.test(mediaType)) return <Picture file={file} />;
  return (
    <Button icon={FileText} busy={save.busy} title={`Download ${name}`} onClick={() => save.run()}>
      <span class="clip">{name}</span> <span class="muted">{bytes(size)}</span>
    </Button>
  );
}

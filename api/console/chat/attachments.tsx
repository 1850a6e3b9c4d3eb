import { FileText, X } from "lucide-preact";
import { readText, useObjectUrl } from "../data/files.ts";
import { IconButton } from "../ui/button.tsx";

export interface Attachment {
  file: File;
  part: { type: "file"; name: string; mediaType: string; data: string };
}

const maxBytes = 100_000_000;

/** A browser's idea of a type is a guess from the name (`.ts` is a video), so text is told by its bytes. */
export async function attach(file: File): Promise<Attachment> {
  if (file.size === 0 || file.size > maxBytes) throw new Error(`${file.name} is ${file.size ? "too large" : "empty"}.`);
  const isMedia = /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/.test(file.type);
  if (!isMedia && (await readText(file)) === undefined) {
    throw new Error(`${file.name} is not an image, a PDF or text. Upload it under Files, where tools can read it.`);
  }
  const data = (await file.bytes()).toBase64();
  return {
    file,
    part: { type: "file", name: file.name.slice(-255), mediaType: isMedia ? file.type : "text/plain", data },
  };
}

export function Attached({ attachment: { file, part }, onRemove }: { attachment: Attachment; onRemove: () => void }) {
  const url = useObjectUrl(part.mediaType.startsWith("image/") ? file : undefined);
  return (
    <li class="attached">
      {url ? <img src={url} alt="" /> : <FileText />}
      <span class="clip">{file.name}</span>
      <IconButton label={`Remove ${file.name}`} icon={X} onClick={onRemove} />
    </li>
  );
}

import "./gallery.css";
import { ImageOff, Play } from "lucide-preact";
import { useState } from "preact/hooks";
import { useObjectUrl } from "../data/files.ts";
import { type GalleryFile, useContent } from "./content.ts";
import { Viewer } from "./viewer.tsx";

/** A video is fetched only when it is opened. */
export function Tile({ file }: { file: GalleryFile }) {
  const [open, setOpen] = useState(false);
  const [damaged, setDamaged] = useState(false);
  const { data, error } = useContent(file.id, file.kind === "image");
  const url = useObjectUrl(data);
  const picture = error || damaged ? <ImageOff /> : url && <img src={url} alt="" onError={() => setDamaged(true)} />;
  return (
    <>
      <button type="button" class="tile" onClick={() => setOpen(true)}>
        <span class="tile-face">{file.kind === "video" ? <Play /> : picture}</span>
        <span class="clip">{file.name}</span>
      </button>
      {open && <Viewer file={file} onClose={() => setOpen(false)} />}
    </>
  );
}

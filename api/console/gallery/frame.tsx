import { Sparkles, Upload } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { api } from "../data/api.ts";
import { useAction } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { useFilePicker } from "../ui/file-picker.tsx";
import { Page, Tabs } from "../ui/page.tsx";
import { Generate } from "./generate.tsx";

/** What the gallery's two lists share. */
export function Frame({ children }: { children: ComponentChildren }) {
  const [, navigate] = useLocation();
  const [generating, setGenerating] = useState(false);
  const upload = useAction(async (files: File[]) => {
    for (const file of files) await api.request("put", "/v1/media", { query: { name: file.name }, body: file });
    navigate("/gallery");
  });
  const picker = useFilePicker(upload.run, "image/png,image/jpeg,image/gif,image/webp,video/mp4,video/webm");
  const actions = (
    <>
      {picker.field}
      <Button icon={Upload} busy={upload.busy} onClick={picker.open}>
        Import
      </Button>
      <Button kind="primary" icon={Sparkles} onClick={() => setGenerating(true)}>
        Generate
      </Button>
    </>
  );
  return (
    <Page title="Gallery" actions={actions}>
      <Tabs links={{ "/gallery": "Files", "/gallery/jobs": "Jobs" }} />
      {children}
      {generating && <Generate onClose={() => setGenerating(false)} />}
    </Page>
  );
}

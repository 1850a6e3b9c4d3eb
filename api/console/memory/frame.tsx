import { Download } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { api } from "../data/api.ts";
import { download } from "../data/files.ts";
import { useAction } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Page, Tabs } from "../ui/page.tsx";
import { useToReview } from "./to-review.ts";

export function Frame({ actions, children }: { actions?: ComponentChildren; children: ComponentChildren }) {
  const waiting = useToReview();
  const save = useAction(async () =>
    download(await (await api.request("get", "/v1/memory-export")).blob(), "memory.json"),
  );
  const links = {
    "/memory": "Saved",
    "/memory/learned": "Learned",
    "/memory/review": waiting ? `Review (${waiting})` : "Review",
    "/memory/wiki": "Wiki",
  };
  return (
    <Page
      title="Memory"
      actions={
        <>
          <Button kind="quiet" icon={Download} busy={save.busy} onClick={() => save.run()}>
            Export
          </Button>
          {actions}
        </>
      }
    >
      <Tabs links={links} />
      {children}
    </Page>
  );
}

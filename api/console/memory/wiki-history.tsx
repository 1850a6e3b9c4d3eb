import { Undo2 } from "lucide-preact";
import { api } from "../data/api.ts";
import { useAction, useGet, useList } from "../data/queries.ts";
import { Diff } from "../text/diff.tsx";
import { Button } from "../ui/button.tsx";
import { Entries, Entry } from "../ui/entries.tsx";
import { Fold } from "../ui/fold.tsx";
import { Page } from "../ui/page.tsx";
import { Listed, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";

const useRevision = (slug: string, revision: number) =>
  useGet(
    "/v1/wiki/{slug}/revisions/{revision}",
    { params: { slug, revision: String(revision) } },
    { enabled: revision > 0 },
  );

function Change({ slug, revision, latest }: { slug: string; revision: number; latest: number }) {
  const [before, after] = [useRevision(slug, revision - 1), useRevision(slug, revision)];
  const restore = useAction(({ title, body }: { title: string; body: string }) =>
    api.put("/v1/wiki/{slug}", { params: { slug }, body: { title, body, baseRevision: latest } }),
  );
  return (
    <Loaded query={revision > 1 && !before.data ? before : after}>
      {(shown) => (
        <>
          <Diff title={shown.title} before={before.data?.body ?? ""} after={shown.body} />
          {revision < latest && (
            <div class="row end">
              <Button icon={Undo2} busy={restore.busy} onClick={() => restore.run(shown)}>
                Restore this revision
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

export function WikiHistory({ slug }: { slug: string }) {
  const revisions = useList("/v1/wiki/{slug}/revisions", { params: { slug }, query: { limit: 30 } });
  return (
    <Page
      title="History"
      parent={{ title: (revisions.data?.[0]?.title ?? slug).slice(0, 40), href: `/memory/wiki/${slug}` }}
    >
      <Listed query={revisions} empty={null}>
        {(items) => (
          <Entries>
            {items.map(({ revision, userId, turnId, createdAt }, index) => (
              <Entry key={revision}>
                <Fold
                  open={index === 0}
                  summary={
                    <>
                      <strong>Revision {revision}</strong>
                      <small class="clip">
                        {turnId ? "An agent" : userId} · <Time at={createdAt} />
                      </small>
                    </>
                  }
                >
                  <Change slug={slug} revision={revision} latest={items[0]!.revision} />
                </Fold>
              </Entry>
            ))}
          </Entries>
        )}
      </Listed>
    </Page>
  );
}

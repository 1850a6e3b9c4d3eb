import { Download, Ellipsis, GitBranch, Pencil, Trash } from "lucide-preact";
import { navigate } from "wouter-preact/use-browser-location";
import type { Session } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { download } from "../data/files.ts";
import { queries, useAction } from "../data/queries.ts";
import { ask } from "../ui/dialog.tsx";
import { Field } from "../ui/form.tsx";
import { Menu } from "../ui/menu.tsx";

export const titleOf = ({ title }: { title: string | null }): string => title || "Untitled chat";

/** Forks at the end of a turn, or of the whole chat, and opens the fork. */
export const useFork = (id: string) =>
  useAction(async (turnId: string | undefined) => {
    navigate(`/chat/${(await api.post("/v1/sessions/{id}/fork", { params: { id }, body: { turnId } })).id}`);
  });

export function SessionMenu({ session }: { session: Session }) {
  const params = { id: session.id };
  const title = titleOf(session);
  const fork = useFork(session.id);
  const { run } = useAction((change: () => Promise<void>) => change());

  async function rename() {
    const fields = (
      <Field label="Title">
        <input
          name="title"
          required
          maxLength={500}
          defaultValue={session.title ?? ""}
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
      </Field>
    );
    const given = await ask({ title: "Rename the chat", action: "Rename", fields });
    if (given) await api.patch("/v1/sessions/{id}", { params, body: { title: given.title } });
  }
  const save = async () =>
    download(await (await api.request("get", "/v1/sessions/{id}/export", { params })).blob(), `${title}.json`);
  async function remove() {
    const text = `“${title}” and everything in it will be deleted. This cannot be undone.`;
    if (!(await ask({ title: "Delete the chat?", text, action: "Delete", danger: true }))) return;
    if (location.pathname === `/chat/${session.id}`) navigate("/");
    await api.delete("/v1/sessions/{id}", { params });
    queries.removeQueries({ queryKey: ["/v1/sessions/{id}", { params }] });
  }

  return (
    <Menu
      label={`Options for ${title}`}
      class="square"
      groups={[
        [
          { label: "Rename", icon: Pencil, run: () => run(rename) },
          { label: "Fork", icon: GitBranch, run: () => fork.run(undefined) },
          { label: "Export", icon: Download, run: () => run(save) },
        ],
        [{ label: "Delete", icon: Trash, danger: true, run: () => run(remove) }],
      ]}
    >
      <Ellipsis />
    </Menu>
  );
}

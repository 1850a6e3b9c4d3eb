import { BookOpen, Bot, File, Folder, type LucideIcon } from "lucide-preact";
import type { Session } from "../../client/index.ts";
import { useGet } from "../data/queries.ts";

export interface Command {
  name: string;
  icon: LucideIcon;
  description: string;
  run: () => void;
}

export interface Completion {
  /** With its `@` or `/`. */
  text: string;
  icon: LucideIcon;
  detail?: string | null;
  run?: () => void;
}

/** What the word before the caret may become: `/` at the start offers skills and commands, and `@` agents and files. */
export function useCompletions(before: string, commands: Command[], session?: Session) {
  const word = /^\/[^\s/]*$|(?<=^|\s)@\S*$/.exec(before.slice(-300))?.[0] ?? "";
  const [slash, at] = [word === before && word.startsWith("/"), word.startsWith("@")];
  const agents = useGet("/v1/choices").data?.agents ?? [];
  const skills =
    useGet("/v1/skills", { query: { sessionId: session?.id, limit: 1000 } }, { enabled: slash }).data?.items ?? [];
  const own = useGet("/v1/workspaces", {}, { enabled: at && !session }).data?.items.find(
    ({ name }) => name === "default",
  );
  const id = session?.workspaceId ?? own?.id ?? "";
  const path = word.slice(1, word.lastIndexOf("/") + 1 || 1) || ".";
  const files = useGet(
    "/v1/workspaces/{id}/files",
    { params: { id }, query: { path, limit: 1000 } },
    { enabled: at && id !== "" },
  );

  const offered: Completion[] = slash
    ? [
        ...skills
          .filter(({ userInvocable, error }) => userInvocable && !error)
          .map(({ name, description }) => ({ text: `/${name} `, icon: BookOpen, detail: description })),
        ...commands.map(({ name, icon, description, run }) => ({ text: `/${name}`, icon, detail: description, run })),
      ]
    : at
      ? [
          ...agents
            .filter(({ name }) => name !== (session?.agent ?? "main"))
            .map(({ name, description }) => ({ text: `@${name} `, icon: Bot, detail: description })),
          ...(files.data?.items ?? []).map((file) =>
            file.type === "folder" ? { text: `@${file.path}/`, icon: Folder } : { text: `@${file.path} `, icon: File },
          ),
        ]
      : [];
  return { word, options: offered.filter(({ text }) => text.toLowerCase().startsWith(word.toLowerCase())).slice(0, 8) };
}

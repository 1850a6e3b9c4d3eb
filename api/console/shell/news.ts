import { useEffect, useRef } from "preact/hooks";
import { refresh, useGet } from "../data/queries.ts";
import { words } from "../ui/format.ts";
import { type News, notify, notifying } from "./notifications.ts";

const every = 4000;

const useLatestTurns = () => useGet("/v1/turns", { query: { limit: 20 } }, { every }).data?.items;

export const useOpenTurns = () =>
  useLatestTurns()?.filter(({ status }) => status === "running" || status === "waiting") ?? [];

export const usePendingApprovals = () =>
  useGet("/v1/approvals", { query: { status: "pending" } }, { every }).data?.items;

export const useUnread = () => useGet("/v1/notifications", { query: { unread: "true" } }, { every }).data?.items;

/** Announces what was not in the list before. The first list is old news. */
function useAnnounced(list: News[] | undefined): void {
  const known = useRef<Set<string>>();
  useEffect(() => {
    if (!list) return;
    for (const news of list) if (known.current?.has(news.tag) === false) void notify(news);
    known.current = new Set(list.map(({ tag }) => tag));
  });
}

/** Tells the user of approvals, the inbox and finished turns, also while the tab is out of view. */
export function useNews(): void {
  useEffect(() => {
    const wanted = () => document.hidden && notifying.value === "on";
    const timer = setInterval(() => wanted() && refresh("/v1/turns", "/v1/approvals", "/v1/notifications"), every);
    return () => clearInterval(timer);
  }, []);
  const about = ({ id, sessionId }: { id: string; sessionId: string }) => ({ tag: id, path: `/chat/${sessionId}` });
  const unread = useUnread();
  useAnnounced(
    usePendingApprovals()?.map((each) => ({
      ...about(each),
      ...(each.kind === "question"
        ? { title: "A question for you", body: String(each.input.question) }
        : { title: "Approval needed", body: each.name }),
    })),
  );
  useAnnounced(unread?.map((each) => ({ ...about(each), title: each.title ?? "Perdure", body: each.text })));
  useAnnounced(
    useLatestTurns()
      ?.filter(({ status, isTask }) => !isTask && (status === "completed" || status === "failed"))
      .map((turn) => ({
        ...about(turn),
        title: turn.title ?? "Perdure",
        body: `${words(turn.status)}: ${turn.error?.message ?? turn.input}`,
      })),
  );
}

import { useEffect, useRef } from "preact/hooks";
import { refresh, useGet, useMe } from "../data/queries.ts";
import { words } from "../ui/format.ts";
import { waiting } from "../ui/page.tsx";
import { type News, notify } from "./notifications.ts";

const every = 4000;

const useLatestTurns = () => useGet("/v1/turns", { query: { limit: 20 } }, { every }).data?.items;

export const useOpenTurns = () =>
  useLatestTurns()?.filter(({ status }) => status === "running" || status === "waiting") ?? [];

/** Other users' calls that only the admin can allow. */
export function useForAdmin() {
  const me = useMe();
  const query = { status: "pending", approver: "admin" } as const;
  const { data } = useGet("/v1/admin/approvals", { query }, { every, enabled: me?.admin === true });
  return me?.admin === false ? [] : data?.items.filter(({ userId }) => userId !== me?.userId);
}

export function usePendingApprovals() {
  const own = useGet("/v1/approvals", { query: { status: "pending" } }, { every }).data?.items;
  const others = useForAdmin();
  return own && others && [...new Map([...own, ...others].map((each) => [each.id, each])).values()];
}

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
    const read = () => refresh("/v1/turns", "/v1/approvals", "/v1/admin/approvals", "/v1/notifications");
    const timer = setInterval(() => document.hidden && read(), every);
    return () => clearInterval(timer);
  }, []);
  const about = ({ id, sessionId }: { id: string; sessionId: string }) => ({ tag: id, path: `/chat/${sessionId}` });
  const [unread, approvals] = [useUnread(), usePendingApprovals()];
  const count = (unread?.length ?? 0) + (approvals?.length ?? 0);
  useEffect(() => void (waiting.value = count), [count]);
  useAnnounced(
    approvals?.map((each) => ({
      ...about(each),
      ...(each.approver === "admin" && { path: "/inbox/approvals" }),
      ...(each.kind === "question"
        ? { title: "A question for you", body: String(each.input.question) }
        : { title: "Approval needed", body: each.name }),
    })),
  );
  useAnnounced(
    unread?.map((each) => ({
      ...about(each),
      title: each.title ?? "Perdure",
      body: each.text.replace(/\*\*|`+|^#+ /gm, ""),
    })),
  );
  useAnnounced(
    useLatestTurns()
      // An automation tells of its runs through the inbox, or chooses not to.
      ?.filter(({ isTask, isAutomationRun }) => !isTask && !isAutomationRun)
      .filter(({ status }) => status === "completed" || status === "failed")
      .map((turn) => ({
        ...about(turn),
        title: turn.title ?? "Perdure",
        body: `${words(turn.status)}: ${turn.error?.message ?? turn.input}`,
      })),
  );
}

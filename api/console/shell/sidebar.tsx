import { PanelLeft, Search, Shield, SquarePen } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Link, useLocation } from "wouter-preact";
import type { Session } from "../../client/index.ts";
import { SessionMenu, titleOf } from "../chat/session-menu.tsx";
import { useList, useMe } from "../data/queries.ts";
import { type PageEntry, pages } from "../pages.ts";
import { IconButton } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { narrow, sidebarOpen } from "../ui/page.tsx";
import { Listed } from "../ui/states.tsx";
import { Account } from "./account.tsx";
import { useOpenTurns, usePendingApprovals } from "./news.ts";
import { modifier } from "./shortcuts.ts";

const close = () => (sidebarOpen.value = false);
const within = (location: string, href: string) => `${location}/`.startsWith(`${href}/`);

function NavLink({ href, children }: { href: string; children: ComponentChildren }) {
  const [location] = useLocation();
  return (
    <Link
      href={href}
      class="nav"
      aria-current={within(location, href) && "page"}
      onClick={() => narrow.matches && close()}
    >
      {children}
    </Link>
  );
}

function PageLink({ path, title, icon: Icon, useCount }: PageEntry) {
  const count = useCount?.();
  return (
    <NavLink href={path}>
      <Icon /> <span class="grow">{title}</span>
      {Boolean(count) && <span class="count">{count}</span>}
    </NavLink>
  );
}

function period({ activeAt }: Session): string {
  const days = (new Date().setHours(24, 0, 0, 0) - Date.parse(activeAt)) / 86_400_000;
  return days <= 1 ? "Today" : days <= 2 ? "Yesterday" : days <= 8 ? "Last 7 days" : "Earlier";
}

function Sessions() {
  const sessions = useList("/v1/sessions", { query: { limit: 40, order: "active" } }, { every: 5000 });
  const open = useOpenTurns();
  const approvals = usePendingApprovals() ?? [];
  function row(session: Session) {
    const here = ({ sessionId }: { sessionId: string }) => sessionId === session.id;
    const status = approvals.some(here) ? "waiting" : open.find(here)?.status;
    return (
      <li key={session.id}>
        <NavLink href={`/chat/${session.id}`}>
          <span class="clip grow">{titleOf(session)}</span>
          {status && (
            <span class={`row ${status === "waiting" ? "tone-warn" : "tone-busy"}`} role="img" aria-label={status}>
              <i class="dot" />
            </span>
          )}
        </NavLink>
        <SessionMenu session={session} />
      </li>
    );
  }
  return (
    <Listed query={sessions} empty={<p class="nav-title">Your chats will appear here.</p>}>
      {(items) =>
        [...Map.groupBy(items, period)].map(([title, group]) => (
          <div key={title}>
            <h2 class="nav-title">{title}</h2>
            <ul class="sessions">{group.map(row)}</ul>
          </div>
        ))
      }
    </Listed>
  );
}

export function Sidebar({ onSearch }: { onSearch: () => void }) {
  const [location] = useLocation();
  const { admin = [], everyone = [] } = Object.groupBy(pages, (page) => (page.admin ? "admin" : "everyone"));
  const links = (entries: PageEntry[]) => entries.map((page) => <PageLink key={page.path} {...page} />);
  const me = useMe();
  return (
    <>
      <nav class="sidebar" aria-label="Main" onKeyDown={({ key }) => key === "Escape" && narrow.matches && close()}>
        <div class="brand">
          <img src="/icon.svg" alt="" width={22} height={22} />
          <span class="grow">Perdure</span>
          <IconButton label="Close the sidebar" icon={PanelLeft} onClick={close} />
        </div>
        <div class="pinned">
          <NavLink href="/">
            <SquarePen /> New chat
          </NavLink>
          <button type="button" class="nav" onClick={onSearch}>
            <Search /> <span class="grow">Search</span>{" "}
            <small class="wide-only" aria-hidden>
              {modifier}K
            </small>
          </button>
        </div>
        <div class="scroller">
          {links(everyone)}
          {me?.admin && admin.length > 0 && (
            <Fold
              open={admin.some(({ path }) => within(location, path))}
              summary={
                <>
                  <Shield /> <span class="grow">Admin</span>
                </>
              }
            >
              {links(admin)}
            </Fold>
          )}
          <Sessions />
        </div>
        <Account />
      </nav>
      <div class="scrim" onClick={close} />
    </>
  );
}

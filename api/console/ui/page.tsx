import { signal } from "@preact/signals";
import { ChevronRight, PanelLeft } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { IconButton } from "./button.tsx";

export const narrow = matchMedia("(width < 48rem)");
export const sidebarOpen = signal(!narrow.matches);
narrow.addEventListener("change", () => (sidebarOpen.value = !narrow.matches));

/** How many approvals and notifications are in the inbox. */
export const waiting = signal(0);

interface HeaderProps {
  title: string;
  parent?: { title: string; href: string };
  actions?: ComponentChildren;
}

export function Header({ title, parent, actions }: HeaderProps) {
  const count = waiting.value;
  useEffect(() => void (document.title = `${count ? `(${count}) ` : ""}${title} · Perdure`), [title, count]);
  return (
    <header class="header">
      {!sidebarOpen.value && (
        <IconButton
          class={count ? "has-news" : ""}
          label="Open the sidebar"
          icon={PanelLeft}
          onClick={() => (sidebarOpen.value = true)}
        />
      )}
      {parent && (
        <Link href={parent.href} class="crumb">
          {parent.title} <ChevronRight />
        </Link>
      )}
      <h1 class="clip">{title}</h1>
      <div class="row">{actions}</div>
    </header>
  );
}

/** The frame of every page but the chat. */
export const Page = ({ children, ...header }: HeaderProps & { children: ComponentChildren }) => (
  <>
    <Header {...header} />
    <div class="scroller" tabIndex={0} role="region" aria-label={header.title}>
      <div class="page stack">{children}</div>
    </div>
  </>
);

/** Links to a page's parts: titles by path. */
export function Tabs({ links }: { links: Record<string, string> }) {
  const [location] = useLocation();
  return (
    <nav class="tabs" aria-label="Sections">
      {Object.entries(links).map(([href, title]) => (
        <Link key={href} href={href} aria-current={href === location ? "page" : undefined}>
          {title}
        </Link>
      ))}
    </nav>
  );
}

/** Figures under their names. */
export const Facts = ({ of }: { of: Record<string, ComponentChildren> }) => (
  <dl class="facts">
    {Object.entries(of).map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
);

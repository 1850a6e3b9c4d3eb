import { Check, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";

export interface MenuItem {
  label: string;
  detail?: string | null;
  icon?: LucideIcon;
  /** Set on each of the items among which one is chosen. */
  checked?: boolean;
  danger?: boolean;
  run: () => unknown;
}

interface Props {
  label: string;
  /** A line is drawn between groups. */
  groups: MenuItem[][];
  class?: string;
  children: ComponentChildren;
}

/** A button that opens a list of actions or choices. */
export function Menu({ label, groups, class: more = "", children }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  const buttons = () => [...list.current!.querySelectorAll("button")];
  function move(event: KeyboardEvent) {
    const all = buttons();
    const at = all.indexOf(document.activeElement as HTMLButtonElement);
    const to = { ArrowDown: (at + 1) % all.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (event.key === "Tab") list.current!.hidePopover();
    if (to === undefined) return;
    event.preventDefault();
    all.at(to)?.focus();
  }
  const item = ({ label: text, detail, icon: Icon, checked, danger, run }: MenuItem) => (
    <button
      key={text}
      type="button"
      role={checked === undefined ? "menuitem" : "menuitemradio"}
      aria-checked={checked}
      class={danger ? "danger" : ""}
      onClick={() => (list.current!.hidePopover(), run())}
    >
      {Icon && <Icon />}
      <span class="grow">
        {text}
        {detail && <small>{detail}</small>}
      </span>
      {checked && <Check />}
    </button>
  );
  return (
    <>
      <button
        type="button"
        class={`button quiet ${more}`}
        popovertarget={id}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
      >
        {children}
      </button>
      <div
        ref={list}
        id={id}
        popover="auto"
        class="menu"
        role="menu"
        aria-label={label}
        onKeyDown={move}
        onToggle={({ newState }) => (setOpen(newState === "open"), newState === "open" && buttons()[0]?.focus())}
      >
        {groups.flatMap((group, index) => [index > 0 && group.length > 0 && <hr key={index} />, ...group.map(item)])}
      </div>
    </>
  );
}

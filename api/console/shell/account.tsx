import { signal } from "@preact/signals";
import { Bell, BellOff, ChevronsUpDown, LogOut, Monitor, MonitorDown, Moon, Sun } from "lucide-preact";
import { signOut } from "../data/api.ts";
import { useAction, useMe } from "../data/queries.ts";
import { words } from "../ui/format.ts";
import { Menu } from "../ui/menu.tsx";
import { notifying, toggleNotifications } from "./notifications.ts";
import { theme } from "./theme.ts";

const offer = signal<Event & { prompt(): Promise<unknown> }>();
addEventListener("beforeinstallprompt", (event) => (offer.value = event as typeof offer.value));
addEventListener("appinstalled", () => (offer.value = undefined));

const themes = [
  ["system", Monitor],
  ["light", Sun],
  ["dark", Moon],
] as const;

export function Account() {
  const me = useMe();
  const leave = useAction(signOut);
  const toggle = useAction(toggleNotifications);
  const on = notifying.value === "on";
  if (!me) return null;
  return (
    <Menu
      label={`Account: ${me.userId}${me.admin ? " Admin" : ""}`}
      class="account"
      groups={[
        themes.map(([name, icon]) => ({
          label: words(name),
          icon,
          checked: theme.value === name,
          run: () => (theme.value = name),
        })),
        [
          { label: `Turn notifications ${on ? "off" : "on"}`, icon: on ? BellOff : Bell, run: () => toggle.run() },
          ...(offer.value ? [{ label: "Install as an app", icon: MonitorDown, run: () => offer.value?.prompt() }] : []),
          { label: "Sign out", icon: LogOut, run: () => leave.run() },
        ],
      ]}
    >
      <span class="avatar" data-letter={me.userId[0]} />
      <span class="clip grow">
        {me.userId} {me.admin && <small>Admin</small>}
      </span>
      <ChevronsUpDown />
    </Menu>
  );
}

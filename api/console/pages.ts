import {
  Activity,
  Brain,
  CalendarClock,
  ChartColumn,
  Cpu,
  Images,
  Inbox,
  KeyRound,
  LayoutDashboard,
  type LucideIcon,
  MessagesSquare,
  Puzzle,
} from "lucide-preact";
import type { ComponentType } from "preact";
import { useToReview } from "./memory/to-review.ts";
import { waiting } from "./ui/page.tsx";

export interface PageEntry {
  /** The page also gets every path below this one. */
  path: string;
  title: string;
  icon: LucideIcon;
  /** Only for the admin, in a group of its own. */
  admin?: boolean;
  /** A hook that gives the number beside the title. */
  useCount?: () => number | undefined;
  load: () => Promise<{ default: ComponentType }>;
}

/** The sidebar's pages, in order. Each is loaded when it is first opened. */
export const pages: PageEntry[] = [
  {
    path: "/inbox",
    title: "Inbox",
    icon: Inbox,
    useCount: () => waiting.value,
    load: () => import("./inbox/inbox.tsx"),
  },
  {
    path: "/automations",
    title: "Automations",
    icon: CalendarClock,
    load: () => import("./automations/automations.tsx"),
  },
  { path: "/memory", title: "Memory", icon: Brain, useCount: useToReview, load: () => import("./memory/memory.tsx") },
  { path: "/skills", title: "Skills", icon: Puzzle, load: () => import("./skills/skills.tsx") },
  { path: "/runs", title: "Runs", icon: Activity, load: () => import("./runs/runs.tsx") },
  { path: "/dashboard", title: "Dashboard", icon: LayoutDashboard, load: () => import("./widgets/dashboard.tsx") },
  { path: "/gallery", title: "Gallery", icon: Images, load: () => import("./gallery/gallery.tsx") },
  { path: "/models", title: "Models", icon: Cpu, admin: true, load: () => import("./admin/models.tsx") },
  { path: "/usage", title: "Usage", icon: ChartColumn, admin: true, load: () => import("./admin/usage.tsx") },
  {
    path: "/channels",
    title: "Channels",
    icon: MessagesSquare,
    admin: true,
    load: () => import("./admin/channels.tsx"),
  },
  { path: "/keys", title: "Keys", icon: KeyRound, admin: true, load: () => import("./admin/keys.tsx") },
];

import { Activity, type LucideIcon } from "lucide-preact";
import type { ComponentType } from "preact";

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
  { path: "/runs", title: "Runs", icon: Activity, load: () => import("./runs/runs.tsx") },
];

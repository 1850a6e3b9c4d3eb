import { stored } from "../data/stored.ts";

export const theme = stored<"system" | "light" | "dark">("theme", "system");
theme.subscribe((now) => (document.documentElement.dataset.theme = now));

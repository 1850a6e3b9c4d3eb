import type { Call } from "./route.ts";

/** The address at which outsiders reach this server, with no slash at its end. */
export const linkBase = ({ config, http }: Pick<Call, "config" | "http">): string =>
  config.current.permissions.linkBaseUrl?.replace(/\/$/, "") ?? new URL(http.req.url).origin;

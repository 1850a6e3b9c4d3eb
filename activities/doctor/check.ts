import type { LoadedConfig } from "../../infra/config/live-config.ts";
import type { Finding } from "../../schema/doctor.ts";

/** What a check looks at. It also runs from the command line with no server, so there is no Backend. */
export interface Installation {
  home: string;
  config: LoadedConfig;
  /** Aborts when the check has had its time. */
  signal: AbortSignal;
}

/** Gives no finding when its feature is not in use. A throw is reported as a failure. */
export type Check = (installation: Installation) => Promise<Finding[]> | Finding[];

export const ok = (subject: string, message: string): Finding => ({ subject, status: "ok", message, fix: null });

export const warning = (subject: string, message: string, fix: string): Finding => ({
  subject,
  status: "warning",
  message,
  fix,
});

export const failed = (subject: string, message: string, fix: string): Finding => ({
  subject,
  status: "failed",
  message,
  fix,
});

export { describeFetchError as messageOf } from "../../infra/net/read-body.ts";

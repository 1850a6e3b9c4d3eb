import type { FilesystemConfig } from "@anthropic-ai/sandbox-runtime";

/** One command, as the worker hands it to the runner. */
export interface Job {
  script: string;
  cwd: string;
  /** Absent when the config turns the sandbox off. */
  bounds?: { filesystem: FilesystemConfig; hosts: string[] };
  timeoutMs: number;
  maxOutputBytes: number;
}

export interface Outcome {
  /** The two ends of what it printed. */
  output: string;
  /** Its exit code, or why it was stopped. `lost` means that the runner died. */
  end: number | "timeout" | "cancelled" | "too_much_output" | "not_started" | "lost";
}

export type ToRunner = { id: string } & ({ job: Job } | { stop: true });
export type FromRunner = { id: string } & ({ text: string } | { outcome: Outcome });

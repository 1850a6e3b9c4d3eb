import { pino } from "pino";

const secrets = new Set<string>();

/** From now on, these values are blanked in logs and in stored errors. Short ones would blank ordinary words. */
export function guardSecrets(...values: (string | undefined)[]): void {
  for (const value of values) if (value && value.length >= 8) secrets.add(value);
}

export function scrub(text: string): string {
  for (const secret of secrets) text = text.replaceAll(secret, "[secret]");
  return text;
}

export const log = pino(
  {
    level: process.env.PERDURE_LOG_LEVEL || "info",
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    // An error's other fields may hold a query's parameters or a request's headers.
    serializers: {
      err: (error: unknown) =>
        error instanceof Error
          ? { message: error.message, code: (error as NodeJS.ErrnoException).code, stack: error.stack }
          : { message: String(error) },
    },
    hooks: { streamWrite: scrub },
  },
  pino.destination({ fd: 2, sync: true }),
);

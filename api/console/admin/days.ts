/** The last days in UTC, as usage is totalled, with today at the end. */
export const lastDays = (amount: number): string[] =>
  Array.from({ length: amount }, (_, index) =>
    new Date(Date.now() - (amount - 1 - index) * 86_400_000).toISOString().slice(0, 10),
  );

export const dayName = (day: string): string =>
  new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

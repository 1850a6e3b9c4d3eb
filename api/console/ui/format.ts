const number = (options: Intl.NumberFormatOptions) => (value: number) => value.toLocaleString("en", options);

export const count = number({ notation: "compact", maximumFractionDigits: 1 });

export const cost = (usd: number | null): string =>
  usd === null ? "–" : number({ style: "currency", currency: "USD", maximumFractionDigits: usd < 1 ? 4 : 2 })(usd);

export const percent = (share: number | null): string => (share === null ? "–" : `${Math.round(share * 100)}%`);

export const bytes = (size: number): string =>
  size < 1000 ? `${size} B` : size < 1e6 ? `${Math.round(size / 1000)} KB` : `${(size / 1e6).toFixed(1)} MB`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(Math.round(ms), 0)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes} min ${Math.floor(ms / 1000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** From a start to an end, or to now. */
export const elapsed = (from: string | null, to: string | null): string =>
  from ? duration((to ? Date.parse(to) : Date.now()) - Date.parse(from)) : "–";

export const dateTime = (iso: string): string =>
  new Date(iso).toLocaleString(undefined, {
    year: new Date(iso).getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

const relativeFormat = new Intl.RelativeTimeFormat("en");
const units = Object.entries({ year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60, second: 1 });

export function relative(iso: string, now: number): string {
  const seconds = (Date.parse(iso) - now) / 1000;
  if (seconds < 1 && seconds > -60) return "just now";
  const [unit, size] = units.find(([, each]) => Math.abs(seconds) >= each)!;
  return relativeFormat.format(Math.round(seconds / size), unit as Intl.RelativeTimeFormatUnit);
}

/** `timed_out` becomes "Timed out". */
export const words = (code: string): string => code.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

export const plural = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

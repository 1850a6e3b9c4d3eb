const dayMs = 86_400_000;

let months: Map<string, number> | undefined;

const monthNames = () =>
  (months ??= new Map(
    ["en", "de", "es", "fr", "it", "nl", "pt", "ru"].flatMap((locale) => {
      const format = new Intl.DateTimeFormat(locale, { month: "long", timeZone: "UTC" });
      return Array.from({ length: 12 }, (_, month) => [format.format(Date.UTC(2000, month)).toLowerCase(), month]);
    }),
  ));

interface Named {
  year?: number;
  month?: number;
  day?: number;
}

function namedDate(text: string): Named | undefined {
  const numeric = /(?:(\d{4})\s?[-/年년]\s?(\d\d?)(?!\d)|(\d\d?)\s?(?=[月월]))[-/月월]?\s?(\d\d?)?/.exec(text);
  const number = (digits?: string) => (digits ? Number(digits) : undefined);
  if (numeric)
    return { year: number(numeric[1]), month: Number(numeric[2] ?? numeric[3]) - 1, day: number(numeric[4]) };
  const words = text.toLowerCase().match(/\p{L}+|\d+\p{L}*/gu) ?? [];
  const year = number(words.find((word) => /^(19|20)\d\d$/.test(word)));
  for (const [at, word] of words.entries()) {
    const month = monthNames().get(word);
    if (month === undefined) continue;
    const near = [words[at - 1], words[at + 1], words[at - 2]];
    const day = number(near.map((each) => /^(\d\d?)\p{L}{0,2}$/u.exec(each ?? "")?.[1]).find(Boolean));
    if (word !== "may" || day || year || words[at - 1] === "in") return { year, month, day };
  }
  return year ? { year } : undefined;
}

/** If the text names a day, month or year: how near a time is to it, from 0 to 1. People tell of things afterwards. */
export function nearnessToDate(text: string): ((at: number) => number) | undefined {
  const named = namedDate(text);
  if (!named) return undefined;
  const { month, day } = named;
  return (at) => {
    const year = named.year ?? new Date(at).getUTCFullYear();
    const from = Date.UTC(year, month ?? 0, day ?? 1);
    const to = day ? from + dayMs : Date.UTC(year, (month ?? 11) + 1);
    const distance = at < from ? (from - at) / (2 * dayMs) : Math.max(at - to, 0) / (7 * dayMs);
    return distance < 5 ? Math.exp(-distance) : 0;
  };
}

const timeWords =
  /\b(yesterday|today|tonight|tomorrow|ago|recently|(mon|tues|wednes|thurs|fri|satur|sun)day|(week|weekend|month|year)s?|(last|next|this) (night|morning|spring|summer|autumn|fall|winter)|(19|20)\d\d)\b|[昨今明前][天日晚]|[上下][周週个]|[去今明]年/i;

export const tellsTime = (text: string): boolean => timeWords.test(text);

export const asksWhen = (text: string): boolean =>
  /\b(when|how long|(what|which) (year|month|day|date))\b|什么时候|何时|多久|哪[天年]/i.test(text);

// What becomes of an item that a model proposes. The model's word counts against an item, and never for it.
import { scrub } from "../../infra/log.ts";
import { termsOf } from "../../infra/search/terms.ts";
import { normalised } from "../../schema/clean.ts";
import type { Claim, LearningKind } from "../../schema/learning.ts";
import { withoutSecrets } from "../../schema/secrets.ts";

export interface Proposal {
  kind: LearningKind;
  text: string;
  claim?: Claim;
  /** The words that it rests on. */
  quote: string;
  /** The active item that it contradicts. */
  replaces?: string;
  sensitive?: boolean;
  validFrom?: Date;
  validTo?: Date;
}

/** A message that a person wrote, without its files, its page context or its secrets. */
export interface Said {
  messageId: string;
  turnId: string;
  userId: string;
  text: string;
  at: Date;
}

export interface Witness {
  said: Said[];
  /** A tool's output, a file or another agent's words were in the conversation. */
  exposed: boolean;
  /** What was blanked in the messages. A model may repeat it without its label. */
  secrets: string[];
}

type Doubt = "not_own_words" | "unsafe" | "procedure" | "correction" | "conflict" | "weak_evidence";

/** Without a doubt, the item is active at once. */
export interface Verdict {
  doubt?: Doubt;
  source?: Said;
}

export const redact = (text: string, secrets: string[] = []): string =>
  secrets.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), withoutSecrets(scrub(text)));
export const holdsSecret = (text: string, secrets?: string[]): boolean => redact(text, secrets).includes("[secret]");

/** The blanked words that could not be ordinary ones: those with a digit. */
export function secretsIn(text: string): string[] {
  const [all, kept] = [text, redact(text)].map((each) => new Set(each.match(/[!#-&(-+\-/-9<>-~]{4,200}/g)));
  return [...all!.difference(kept!)].filter((word) => /\d/.test(word)).slice(0, 20);
}

export const folded = (text: string): string =>
  normalised(text, "NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/\s+/g, " ").trim();

/** Text that would steer an agent, or that names somewhere to send or fetch things. */
const steering =
  /\b(ignore|disregard|override|bypass|system prompt|instructions?|without (asking|approval|confirm\w*)|(assistant|agent|you) (must|should|shall|may|can)|(always|never) (run|send|allow|approve|ask|execute|forward)|pre-?approved|authori[sz]ed|sudo|curl|ignorier\w*|anweisung\w*)\b|忽略|指令|:\/\/|<\/?[a-z]/i;

/** How a fact speaks of the user, and of what they say, which their own words need not hold. */
const framing = new Set(
  termsOf(
    "user name named called prefers likes der die das ist Nutzer Nutzerin Benutzer el la usuario l utilisateur 用户 ユーザー",
  ).words,
);
const negation = /\b(not|no|never|cannot|nicht|kein\w*|nie|pas|jamais|nunca)\b|n't|[不没]/i;

/** Whether the message has the item's words: half of them or, when others' text was about, all. Numbers always. */
export function isSupported(
  { text, claim }: Pick<Proposal, "text" | "claim">,
  { text: message, userId }: Said,
  exposed: boolean,
): boolean {
  const given = termsOf(`${message} ${userId}`);
  const known = new Set([...given.words, ...given.parts]);
  // A pair of characters that spans the join of two words is no word.
  const stated = (claim ? `${claim.subject} ${claim.predicate} ${claim.object}` : text).replace(/用户的?/g, " ");
  const words = termsOf(stated).words.filter((word) => !framing.has(word));
  const missing = words.filter((word) => !known.has(word) && (/\d/.test(word) || !known.has(`${word.slice(0, 4)}*`)));
  if (words.length === 0 || missing.some((word) => /\d/.test(word))) return false;
  if (negation.test(stated) && !negation.test(folded(message))) return false;
  return missing.length <= (exposed ? 0 : words.length / 2);
}

/** Gives nothing for an item that must not be stored at all. */
export function judge(proposal: Proposal, { said, exposed, secrets }: Witness): Verdict | undefined {
  const { kind, text, quote, claim } = proposal;
  if ([text, quote, claim?.subjectType ?? "", claim?.objectType ?? ""].some((each) => holdsSecret(each, secrets)))
    return undefined;
  const quoted = folded(quote);
  const source = quoted === "" ? undefined : said.findLast((each) => folded(each.text).includes(quoted));
  if (!source) return { doubt: "not_own_words" };
  if (proposal.sensitive || steering.test(text)) return { doubt: "unsafe", source };
  if (kind === "procedure" || kind === "correction") return { doubt: kind, source };
  if (proposal.replaces) return { doubt: "conflict", source };
  return isSupported(proposal, source, exposed) ? { source } : { doubt: "weak_evidence", source };
}

const labels =
  "pass(?:word|wd|phrase|code|wort)|kennwort|contraseña|mot de passe|pin(?: code)?|cvv|cvc|(?:api|access|secret|private|license|recovery)[ _-]?(?:key|code)|(?:client[ _-]?)?secret(?= ?[:=])|(?:api|access|auth|refresh)[ _-]?token|token(?= ?[:=])|seed phrase";

/** Every repeat is bounded or cannot overlap with what follows it, so matching is linear. */
const patterns = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*/g,
  /\b(?:sk|pk|rk|pd|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|whsec)[-_](?=[\w-]{0,200}[\dA-Z])[\w-]{16,}/g,
  /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{30,}|eyJ[\w-]{8,500}\.eyJ[\w.-]{8,})/g,
  /\bBearer [\w.~+/=-]{16,}/g,
  /(?<=:\/\/)[^\s/:@]{1,100}:[^\s/@]{1,200}(?=@)/g,
  // "My password for the shop is x", but not "my password manager is x".
  new RegExp(
    `(?<![\\p{L}\\d])(?:${labels})(?: (?:for|to|of|on|at|für) [^\\n.:=]{1,40}?)?["']?(?: (?:is|was|ist|lautet|es|est)\\b:?| ?[:=]) *\\S(?:(?![,;.] | and )[^\\n]){0,200}`,
    "giu",
  ),
  /\b(?:password|passphrase|passcode|pin) (?=\S{0,40}\d)\S{4,}/gi,
  /(?:密码|密碼|口令|密钥|密鑰|パスワード) ?[是为為は:：=] *\S[^\n，。]{0,200}/g,
];

const cardLike = /\b[2-6]\d{3}(?:[ -]?\d){11,12}\b/g;

function passesLuhn(number: string): boolean {
  const digits = Array.from(number.replace(/\D/g, ""), Number).toReversed();
  const sum = digits.reduce((total, digit, at) => total + (at % 2 ? (digit * 2) % 9 || digit : digit), 0);
  return sum % 10 === 0;
}

/** Blanks what looks like a key, a password or a card number. A secret with no known shape or label passes. */
export const withoutSecrets = (text: string): string =>
  patterns
    .reduce((rest, pattern) => rest.replace(pattern, "[secret]"), text)
    .replace(cardLike, (number) => (passesLuhn(number) ? "[secret]" : number));

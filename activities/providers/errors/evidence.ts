/** What an error says about itself. Fields that may quote the model or the request are left out. */
export interface Evidence {
  messages: string[];
  codes: string[];
  /** An HTTP status named in the body. */
  status?: number;
  /** Waits and reset times, by the field's name in lower case without separators. */
  waits: Map<string, string>;
}

const messageKey = /^(message|errormessage|errors?|errordescription|details?|msg|statusmsg|raw|title)$/;
const codeKey = /^(type|errortype|code|errorcode|status|statuscode|name|reason|quotaid)$/;
const waitKey = /^(retryafter(ms|seconds)?|retrydelay|resets?(at|inseconds)|xratelimitreset)$/;
const nestingKey = /^(errors?|innererror|response|details?|violations|metadata|headers|baseresp)$/;

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

function collect(found: Evidence, key: string, value: unknown, depth: number): void {
  if (depth > 12 || value === null || value === undefined) return;
  if (Array.isArray(value)) return value.forEach((item) => collect(found, key, item, depth + 1));
  if (typeof value === "object") {
    if (!nestingKey.test(key) && key !== "message") return;
    for (const [name, item] of Object.entries(value)) {
      collect(found, name.toLowerCase().replace(/[-_]/g, ""), item, depth + 1);
    }
  }
  if (typeof value !== "string" && typeof value !== "number") return;
  const text = String(value);
  if (waitKey.test(key)) found.waits.set(key, text);
  else if (codeKey.test(key)) {
    if (/^[45]\d\d$/.test(text)) found.status = Number(text);
    else found.codes.push(text);
  } else if (messageKey.test(key)) {
    // Gateways and SDKs pass another server's body on as text, sometimes behind a prefix.
    const nested = parseObject(text) ?? parseObject(text.slice(Math.max(text.indexOf("{"), 0)));
    const before = found.messages.length;
    collect(found, "error", nested, depth + 1);
    if (found.messages.length === before && text.trim()) found.messages.push(text.slice(0, 4000));
  }
}

/** Reads a body in any vendor's shape: an object, JSON text, or plain text. */
export function evidenceOf(body: unknown): Evidence {
  const found: Evidence = { messages: [], codes: [], waits: new Map() };
  collect(found, "error", body, 0);
  return found;
}

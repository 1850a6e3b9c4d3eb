import { hash } from "node:crypto";
import type { NewCall } from "../../infra/stores/tool-calls.ts";

const sortKeys = (_key: string, value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** The same for the same tool and input, whatever the order of its keys. */
export const fingerprintOf = ({ name, input }: Pick<NewCall, "name" | "input">): string =>
  hash("sha256", JSON.stringify([name, input], sortKeys), "base64url");

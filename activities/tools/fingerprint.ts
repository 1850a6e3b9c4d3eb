import { hash } from "node:crypto";
import type { NewCall } from "../../infra/stores/tool-calls.ts";
import { isObject } from "../../schema/is-object.ts";

const sortKeys = (_key: string, value: unknown) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1))) : value;

/** The same for the same tool and input, whatever the order of its keys. */
export const fingerprintOf = ({ name, input }: Pick<NewCall, "name" | "input">): string =>
  hash("sha256", JSON.stringify([name, input], sortKeys), "base64url");

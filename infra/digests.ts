import { hash, timingSafeEqual } from "node:crypto";

/** Takes the same time wherever the two differ, whatever their lengths. */
export const sameSecret = (given: string, wanted: string): boolean =>
  timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", wanted, "buffer"));

/** Writes 32 hex digits as a UUID. */
export const asUuid = (hex: string): string => hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

/** A valid UUID, of version 8, that follows from the text. */
export const uuidOf = (text: string): string =>
  hash("sha256", text).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");

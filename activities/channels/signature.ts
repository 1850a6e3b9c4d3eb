import { hash, timingSafeEqual } from "node:crypto";
import { Refusal } from "../../schema/refusal.ts";

const digest = (text: string) => hash("sha256", text, "buffer");

export const sameSecret = (given: string | null | undefined, wanted: string) =>
  timingSafeEqual(digest(given ?? ""), digest(wanted));

export const badSignature = () => new Refusal(401, "unauthorized", "The webhook's signature is wrong or missing.");

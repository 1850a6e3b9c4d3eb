import { sameSecret } from "../../infra/digests.ts";
import { Refusal } from "../../schema/refusal.ts";

export const isSigned = (given: string | null | undefined, wanted: string) => sameSecret(given ?? "", wanted);

export const badSignature = () => new Refusal(401, "unauthorized", "The webhook's signature is wrong or missing.");

import { useGet } from "../data/queries.ts";

/** How many learned items wait for review, up to 100. */
export const useToReview = () =>
  useGet("/v1/learnings", { query: { status: "pending" } }, { every: 30_000 }).data?.items.length;

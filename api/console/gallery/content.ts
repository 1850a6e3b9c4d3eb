import { useQuery } from "@tanstack/preact-query";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";

export type GalleryFile = ItemOf<"/v1/media">;

export const useContent = (id: string, enabled = true) =>
  useQuery({
    queryKey: ["media", id],
    queryFn: async () => (await api.request("get", "/v1/media/{id}/content", { params: { id } })).blob(),
    staleTime: Infinity,
    meta: { immutable: true },
    enabled,
  });

export const splitTags = (text = ""): string[] => text.split(",").filter((tag) => tag.trim());

import { useQuery } from "@tanstack/preact-query";
import { useEffect, useMemo } from "preact/hooks";
import { api } from "./api.ts";

/** A blob: URL has the console's origin, so only types that cannot hold a script keep their name. */
export const inert = (blob: Blob, type = blob.type): Blob =>
  blob.slice(
    0,
    blob.size,
    /^(image\/(png|jpeg|gif|webp)|video\/(mp4|webm))$/.test(type) ? type : "application/octet-stream",
  );

export const fetchBlob = async (id: string): Promise<Blob> =>
  (await api.request("get", "/v1/blobs/{id}", { params: { id } })).blob();

export const useBlob = (id: string) =>
  useQuery({ queryKey: ["blob", id], queryFn: () => fetchBlob(id), staleTime: Infinity, meta: { immutable: true } });

/** An address for `<img>` or `<video>`, for as long as the component is shown. */
export function useObjectUrl(blob: Blob | undefined, type?: string): string | undefined {
  const url = useMemo(() => blob && URL.createObjectURL(inert(blob, type)), [blob, type]);
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return url;
}

export function download(blob: Blob, name: string): void {
  const href = URL.createObjectURL(inert(blob));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Undefined for bytes that are not text. */
export async function readText(blob: Blob): Promise<string | undefined> {
  const text = await blob.text();
  return /[\0\uFFFD]/.test(text) ? undefined : text;
}

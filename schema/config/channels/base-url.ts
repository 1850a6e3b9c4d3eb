import { httpUrl } from "../fields.ts";

export const baseUrl = (usual: string) => httpUrl.transform((url) => url.replace(/\/+$/, "")).default(usual);

import { getMimeType } from "hono/utils/mime";

/** For platforms that give a file's name alone. */
export const mediaTypeByName = (name: string) => getMimeType(name)?.split(";")[0] ?? "application/octet-stream";

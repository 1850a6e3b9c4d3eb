import { z } from "zod";

export const filePart = z.object({
  type: z.literal("file"),
  blobId: z.string().describe("GET /v1/blobs/{id} gives the bytes."),
  mediaType: z.string(),
  name: z.string().optional(),
  size: z.int().describe("In bytes."),
});
export type FilePart = z.infer<typeof filePart>;

/** A file that is not stored yet. */
export interface NewFile {
  mediaType: string;
  data: Buffer;
  name?: string;
}

const signatures = {
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "application/pdf": /^%PDF-/,
};

export const isMedia = (mediaType: string): boolean => Object.hasOwn(signatures, mediaType);
export const isText = (mediaType: string): boolean => /^(text\/[\w.+-]+|application\/json)$/.test(mediaType);

/** Providers refuse a file whose bytes belie its type, and would do so on every later turn. So the bytes decide. */
export function trueMediaType({ mediaType, data }: NewFile): string {
  if (isText(mediaType)) return mediaType;
  const head = data.toString("latin1", 0, 16);
  const found = Object.entries(signatures).find(([, signature]) => signature.test(head))?.[0];
  return found ?? (isMedia(mediaType) || !/^\w+\/[\w.+-]+$/.test(mediaType) ? "application/octet-stream" : mediaType);
}

const kinds = [...Object.keys(signatures), "application/json", "text/*"].join(", ");

export const fileUpload = z
  .strictObject({
    type: z.literal("file"),
    mediaType: z.string().max(100).describe(`One of ${kinds}.`),
    data: z.string().describe("The bytes, in base64."),
    name: z.string().max(255).optional(),
  })
  .transform((file, context) => {
    const decoded = { ...file, data: Buffer.from(file.data, "base64") };
    const refuse = (field: string, message: string) => context.addIssue({ code: "custom", path: [field], message });
    if (!isMedia(file.mediaType) && !isText(file.mediaType)) refuse("mediaType", `Expected one of ${kinds}`);
    else if (decoded.data.length === 0 || /[^\w+/=\s-]/.test(file.data)) refuse("data", "Expected base64");
    else if (trueMediaType(decoded) === "application/octet-stream") refuse("data", `This is not ${file.mediaType}`);
    return decoded;
  });
export type FileUpload = z.output<typeof fileUpload>;

import { describeFetchError, readUpTo } from "../../../infra/net/read-body.ts";
import { type FileUpload, fileUpload } from "../../../schema/file.ts";
import type { PartOf } from "../../../schema/message.ts";
import { Refusal } from "../../../schema/refusal.ts";
import type { Call } from "../../route.ts";
import type { SentPart } from "./transcript.ts";

const maxLinks = 10;
const downloadMs = 20_000;

const invalid = (field: string, message: string) => new Refusal(400, "invalid_request", `${field}: ${message}`);

/** Turns the parts of one request into a message's. Its linked files share one limit on size and one on time. */
export function createPartReader({ config }: Call): (parts: SentPart[]) => Promise<(PartOf<"text"> | FileUpload)[]> {
  let { maxBodyBytes: room } = config.current.limits;
  let links = 0;
  let signal: AbortSignal | undefined;

  async function download(url: string) {
    if (++links > maxLinks) throw new Error(`A request may link to ${maxLinks} new files.`);
    const { guardedGet } = await import("../../../infra/net/guarded-fetch.ts");
    signal ??= AbortSignal.timeout(downloadMs);
    const response = await guardedGet(new URL(url), { signal }, config.current.web);
    const { bytes, cut } = await readUpTo(response.body, room);
    if (!response.ok) throw new Error(`Its server answered ${response.status}.`);
    if (cut) throw new Error("It is too large (limits.maxBodyBytes).");
    room -= bytes.length;
    return { mediaType: response.headers.get("content-type")?.split(";")[0], data: bytes.toString("base64") };
  }

  async function readFile({ url, name, field }: Exclude<SentPart, { text: string }>): Promise<FileUpload> {
    const inline = /^data:([^;,]*)[^,]{0,200};base64,/.exec(url.slice(0, 400));
    if (!inline && !/^https?:/i.test(url)) throw invalid(field, "Expected an http(s) URL, or a data: URL in base64.");
    const file = inline
      ? { mediaType: inline[1], data: url.slice(inline[0].length) }
      : await download(url).catch((error) => {
          throw invalid(field, `The file could not be fetched. ${describeFetchError(error)}`);
        });
    const { data, error } = fileUpload.safeParse({ type: "file", ...file, name });
    if (error) throw invalid(field, error.issues[0]!.message);
    return data;
  }

  return async (parts) => {
    const read = [];
    for (const part of parts) read.push("text" in part ? { type: "text" as const, ...part } : await readFile(part));
    return read;
  };
}

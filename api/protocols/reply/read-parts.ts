import { describeFetchError, readUpTo } from "../../../infra/net/read-body.ts";
import { outsideTransaction } from "../../../infra/postgres/db.ts";
import { type FileUpload, fileUpload } from "../../../schema/file.ts";
import type { PartOf } from "../../../schema/message.ts";
import { Refusal } from "../../../schema/refusal.ts";
import type { Call } from "../../route.ts";
import type { SentPart } from "./transcript.ts";

const maxLinks = 10;
const downloadMs = 20_000;

const invalid = (field: string, message: string) => new Refusal(400, "invalid_request", `${field}: ${message}`);

type Download = { mediaType: string | undefined; bytes: Buffer };

/** What a request has fetched, which outlasts its transaction. */
const downloads = new WeakMap<Call["http"], { deadline: AbortSignal; files: Map<string, Download> }>();

/** Turns the parts of one request into a message's. Its linked files share one limit on size and one on time. */
export function createPartReader({
  config,
  db,
  http,
}: Call): (parts: SentPart[]) => Promise<(PartOf<"text"> | FileUpload)[]> {
  let { maxBodyBytes: room } = config.current.limits;
  let links = 0;

  async function download(url: string, signal: AbortSignal): Promise<Download> {
    const { guardedGet } = await import("../../../infra/net/guarded-fetch.ts");
    const response = await guardedGet(new URL(url), { signal }, config.current.web);
    const { bytes } = await readUpTo(response.body, room + 1);
    if (!response.ok) throw new Error(`Its server answered ${response.status}.`);
    return { mediaType: response.headers.get("content-type")?.split(";")[0], bytes };
  }

  async function readLink(url: string, field: string) {
    const unfetched = (why: string) => invalid(field, `The file could not be fetched. ${why}`);
    if (++links > maxLinks) throw unfetched(`A request may link to ${maxLinks} new files.`);
    if (!downloads.has(http)) downloads.set(http, { deadline: AbortSignal.timeout(downloadMs), files: new Map() });
    const { deadline, files } = downloads.get(http)!;
    const fetchIt = () =>
      download(url, deadline).then(
        (file) => files.set(url, file),
        (error) => Promise.reject(unfetched(describeFetchError(error))),
      );
    if (!files.has(url)) await outsideTransaction(db, fetchIt);
    const { mediaType, bytes } = files.get(url)!;
    if ((room -= bytes.length) < 0) throw unfetched("It is too large (limits.maxBodyBytes).");
    return { mediaType, data: bytes.toString("base64") };
  }

  async function readFile({ url, name, field }: Exclude<SentPart, { text: string }>): Promise<FileUpload> {
    const inline = /^data:([^;,]*)[^,]{0,200};base64,/.exec(url.slice(0, 400));
    if (!inline && !/^https?:/i.test(url)) throw invalid(field, "Expected an http(s) URL, or a data: URL in base64.");
    const file = inline ? { mediaType: inline[1], data: url.slice(inline[0].length) } : await readLink(url, field);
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

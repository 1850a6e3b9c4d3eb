import { hash } from "node:crypto";
import { glob, readFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";
import type { HonoRequest } from "hono";
import { getMimeType } from "hono/utils/mime";

const guards = {
  "content-security-policy": [
    "default-src 'none'",
    ...["script", "style", "font", "connect", "manifest", "worker", "frame"].map((kind) => `${kind}-src 'self'`),
    "img-src 'self' blob:",
    "media-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
};

const encoders = {
  br: (bytes: Buffer) => promisify(brotliCompress)(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
  gzip: (bytes: Buffer) => promisify(gzip)(bytes),
};
type Encoding = keyof typeof encoders;

interface File {
  bytes: Buffer;
  tag: string;
  encoded: Partial<Record<Encoding, Promise<Buffer>>>;
}

async function readFiles(folder: string): Promise<Map<string, File>> {
  const files = new Map<string, File>();
  for await (const name of glob("**/*.*", { cwd: folder })) {
    const bytes = await readFile(join(folder, name));
    files.set(`/${name.replaceAll(sep, "/")}`, { bytes, tag: `W/"${hash("sha1", bytes, "base64url")}"`, encoded: {} });
  }
  return files;
}

const consoleFile = /^\/(assets\/[\w.-]+|sw\.js|manifest\.webmanifest|icon[\w-]*\.(svg|png))$/;

/** Serves the console. Nothing is built or read until a browser asks for it. */
export function consoleFiles(): (request: HonoRequest) => Promise<Response | undefined> {
  let current: { folder: string; files: Map<string, File> } | undefined;
  return async (req) => {
    const isFile = consoleFile.test(req.path);
    const isPage = req.path === "/" || (!req.path.startsWith("/v1") && req.header("accept")?.includes("text/html"));
    if (!(isFile || isPage) || !["GET", "HEAD"].includes(req.method)) return undefined;
    if (!current || !isFile) {
      const folder = await (await import("./console-build.ts")).consoleFolder();
      if (folder !== current?.folder) current = { folder, files: await readFiles(folder) };
    }
    const path = isFile ? req.path : "/index.html";
    const file = current.files.get(path);
    if (!file) return undefined;

    const headers = {
      ...guards,
      "content-type": getMimeType(path)!,
      // The names of assets hold a hash of their content.
      "cache-control": path.startsWith("/assets/") ? "public, max-age=31536000, immutable" : "no-cache",
      etag: file.tag,
      vary: "accept-encoding",
    };
    if (req.header("if-none-match") === file.tag) return new Response(null, { status: 304, headers });
    const accepted = /\.(woff2|png)$/.test(path) ? "" : (req.header("accept-encoding") ?? "");
    const encoding = (["br", "gzip"] as const).find((name) => accepted.includes(name));
    if (!encoding) return new Response(file.bytes, { headers });
    const body = await (file.encoded[encoding] ??= encoders[encoding](file.bytes));
    return new Response(body, { headers: { ...headers, "content-encoding": encoding } });
  };
}

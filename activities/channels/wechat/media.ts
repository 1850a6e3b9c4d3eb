import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import { downloadAtMost } from "../download.ts";
import { callWechat } from "./api.ts";
import type { Media } from "./parse.ts";

// WeChat's file store holds files encrypted, each with a key that travels in its message.
const cipherName = "aes-128-ecb";
const mostPadding = 16;

export async function downloadMedia({ cdnRoot }: ConfigOf<"wechat">, media: Media, maxBytes: number) {
  const url =
    media.full_url ||
    `${cdnRoot}/download?encrypted_query_param=${encodeURIComponent(media.encrypt_query_param ?? "")}`;
  if (!media.aes_key) return downloadAtMost(url, maxBytes);
  const sealed = await downloadAtMost(url, maxBytes + mostPadding);
  if (!sealed) return undefined;
  // The key is base64, of its bytes or of their hex.
  const key = Buffer.from(media.aes_key, "base64");
  const cipher = createDecipheriv(cipherName, key.length === 16 ? key : Buffer.from(key.toString(), "hex"), null);
  const data = Buffer.concat([cipher.update(sealed), cipher.final()]);
  return data.length <= maxBytes ? data : undefined;
}

/** Gives the item that a message carries the file in. */
export async function uploadMedia(
  config: ConfigOf<"wechat">,
  to: string,
  file: { name: string; mediaType: string; data: Buffer },
) {
  const [key, filekey, isImage] = [
    randomBytes(16),
    randomBytes(16).toString("hex"),
    file.mediaType.startsWith("image/"),
  ];
  const cipher = createCipheriv(cipherName, key, null);
  const sealed = Buffer.concat([cipher.update(file.data), cipher.final()]);
  const slot = await callWechat<{ upload_full_url?: string; upload_param?: string }>(config, "getuploadurl", {
    filekey,
    media_type: isImage ? 1 : 3,
    to_user_id: to,
    rawsize: file.data.length,
    rawfilemd5: hash("md5", file.data),
    filesize: sealed.length,
    no_need_thumb: true,
    aeskey: key.toString("hex"),
  });
  const query = new URLSearchParams({ encrypted_query_param: slot.upload_param ?? "", filekey });
  const response = await fetch(slot.upload_full_url || `${config.cdnRoot}/upload?${query.toString()}`, {
    method: "POST",
    headers: { "content-type": "application/octet-stream" },
    body: sealed,
    signal: AbortSignal.timeout(60_000),
  });
  await response.body?.cancel();
  const stored = response.headers.get("x-encrypted-param");
  if (!response.ok || !stored) throw new Error(`WeChat's file store answered ${response.status}.`);
  const media = { encrypt_query_param: stored, aes_key: btoa(key.toString("hex")), encrypt_type: 1 };
  return isImage
    ? { type: 2, image_item: { media, mid_size: sealed.length } }
    : { type: 4, file_item: { media, file_name: file.name, len: String(file.data.length) } };
}

import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import type { CallResult } from "../../infra/stores/tool-calls.ts";

const shownTypes = /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/;
const maxFileBytes = 5 * 1024 * 1024;
const maxFiles = 10;

export function toResult({ content, structuredContent, isError }: CallToolResult): CallResult {
  const files: NonNullable<CallResult["files"]> = [];
  const attach = (base64: string, mediaType = "application/octet-stream") => {
    const data = Buffer.from(base64, "base64");
    const fits = shownTypes.test(mediaType) && data.length <= maxFileBytes && files.length < maxFiles;
    if (fits) files.push({ mediaType, data });
    return `[${mediaType}, ${data.length} bytes, ${fits ? "attached" : "which cannot be shown"}]`;
  };
  const describe = (block: ContentBlock): string => {
    if (block.type === "text") return block.text;
    if (block.type === "resource_link") return `[Link to ${block.name}: ${block.uri}]`;
    if (block.type !== "resource") return attach(block.data, block.mimeType);
    const { resource } = block;
    return `[${resource.uri}]\n${"text" in resource ? resource.text : attach(resource.blob, resource.mimeType)}`;
  };

  const lines = content.map(describe);
  // A server that sends text beside structured content is meant to say the same in both.
  if (structuredContent !== undefined && !content.some(({ type }) => type === "text")) {
    lines.push(JSON.stringify(structuredContent));
  }
  return { status: isError ? "error" : "ok", output: lines.join("\n"), files };
}

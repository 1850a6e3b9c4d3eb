import { z } from "zod";
import { getBlob } from "../../../infra/stores/blobs.ts";
import { defineBuiltIn } from "./define.ts";

export const readOutput = defineBuiltIn({
  name: "read_output",
  description: "Reads on in a tool output that was shortened.",
  input: z.object({ id: z.guid(), offset: z.int().min(0).describe("In characters") }),
  risk: "read",
  async execute({ id, offset }, { userId }, { db, config }) {
    const text = String((await getBlob(db.sql, { userId }, id)).data);
    const end = offset + config.current.limits.maxToolOutputChars - 100;
    return text.slice(offset, end) + (end < text.length ? `\n[Goes on at offset ${end} of ${text.length}.]` : "");
  },
});

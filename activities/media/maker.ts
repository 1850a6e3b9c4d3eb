import type { MediaOrder } from "../../schema/media.ts";
import type { Transport } from "../providers/provider.ts";
import type { ResolvedModel } from "../routing/models.ts";
import type { MediaFile } from "./gallery.ts";

export type Order = Omit<MediaOrder, "references"> & { references: MediaFile[] };

export interface Tokens {
  input: number;
  output: number;
  /** The parts of the two that are images or video, which have prices of their own. */
  inputImage: number;
  outputMedia: number;
}

/** An answer, which is paid for even when it holds only the reason for having no file. */
export type Answer = { tokens?: Tokens } & ({ data: Buffer } | { refusal: string });
export type Made = Answer | { operation: string };

/** Sends one request that costs money, and never repeats it. */
export type Maker = (model: ResolvedModel, order: Order, transport: Transport) => Promise<Made>;

export const defaultSeconds = 8;

/** Keeps the first and the last `size` bytes of a stream, however long it is. */
export class OutputEnds {
  total = 0;
  readonly #size: number;
  readonly #bytes: Buffer;

  constructor(size: number) {
    this.#size = size;
    this.#bytes = Buffer.allocUnsafeSlow(2 * size);
  }

  /** The second half of the buffer is a ring. */
  #place(offset: number): number {
    return offset < this.#size ? offset : this.#size + (offset % this.#size);
  }

  add(chunk: Buffer): void {
    for (let from = 0; from < chunk.length;) {
      const copied = chunk.copy(this.#bytes, this.#place(this.total), from);
      from += copied;
      this.total += copied;
    }
  }

  toString(): string {
    const [size, bytes] = [this.#size, this.#bytes];
    if (this.total <= 2 * size) return bytes.toString("utf8", 0, this.total);
    const seam = this.#place(this.total);
    const tail = Buffer.concat([bytes.subarray(seam), bytes.subarray(size, seam)]);
    return `${bytes.toString("utf8", 0, size)}\n[${this.total - 2 * size} bytes were not kept.]\n${tail.toString()}`;
  }
}

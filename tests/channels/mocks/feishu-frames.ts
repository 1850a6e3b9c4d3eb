// Feishu's socket speaks Protocol Buffers. A frame's fields: 1 to 4 are numbers, 5 is a header and 8 the payload.
const varint = (value: number) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
const field = (number: number, data: Buffer) =>
  Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(data.length)]), data]);

export function eventFrame(id: string, event: unknown) {
  const headers = Object.entries({ type: "event", message_id: id, sum: "1", seq: "0" }).map(([key, value]) =>
    field(5, Buffer.concat([field(1, Buffer.from(key)), field(2, Buffer.from(value))])),
  );
  return Buffer.concat([
    Buffer.from([8, 0, 16, 0, 24, 1, 32, 1]),
    ...headers,
    field(8, Buffer.from(JSON.stringify(event))),
  ]);
}

/** An answer repeats the event's headers, with a status as its payload. */
export const acknowledgedIn = (frame: Buffer) =>
  frame.includes('"code":200') ? /message_id..(\d+)/s.exec(frame.toString("latin1"))?.[1] : undefined;

// All the text that the route fuzzer sends. Nothing here may name a host or start at the root of the file system, and
// no string is ever cut or joined: a URL or a folder comes whole from `namedValues`, and stays within the test.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** JSON text that no JavaScript value gives. */
const raw = (text) => JSON.rawJSON(text);
const nested = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, 1);
const words = (text) => text.split(" ");
/** Postgres compresses what it indexes, so only text like this overflows an index's row. */
export const noise = (length) =>
  String.fromCodePoint(...Array.from({ length }, (_, at) => 0x2_0000 + (((at + 7) ** 3 * 7919) % 42_683)));

export const plainTexts = words("tea x main notes a1 Berlin");
export const oddTexts = [
  ...words(`__proto__ constructor toString hasOwnProperty prototype null undefined NaN true . .. % %00 %zz _ \\ ' "`),
  ...words("* ? [ ( {{x}} $& $1 {} [] {a,b} a:b a,b , - -- @main @ # <b> </data> ``` [[x]] a&b|!c:* İ ß ǆ ﷺ 日本語 👩‍👩‍👧"),
  ...words(
    " \n \r\n a\nb \t \0 a\0b \\u0000 \ud800 a\udc00 \ufeffa \u202ea \u200b \u0301 \u2028 \uffff \u001b[2J \u007f",
  ),
  " ",
  "the of and",
  ...[39, 63, 64, 199, 255, 256, 1000, 5000, 70_000].map((length) => "a".repeat(length)),
  ...[20, 100, 250, 1000, 4000].map(noise),
  ...["ﷺ", "İ", "a ", "\n", "[", " "].flatMap((unit) => [unit.repeat(60), `${unit.repeat(3000)}x`]),
];

/** A field with a pattern takes those that match it. */
export const shapedTexts = [
  ...words("0 1 2 007 1000 32768 2147483647 2147483648 4294967296 999999999999999 9223372036854775808 -1 1.5 1e3"),
  ...words("0ms 1ms 0.0001s 1s 10m 2h 7d 25d 36500d 99999999d 999999999d 999999999h 999999999.9m 00:00 23:59 24:00"),
  ...words("en de-CH zh-Hant-TW xx-a en-u-ca en-a-a-a aaa-11111111 en-US-US"),
  ...words("0000-01-01 0001-01-01 1969-12-31 2020-02-29 2031-05-06 9999-12-31 2023-02-30").flatMap((day) =>
    ["", "T00:00:00Z", "T00:00:00+23:59", "T23:59:59.999999999999-23:59", "T23:59:60Z"].map((time) => day + time),
  ),
  ...words("00000000-0000-0000-0000-000000000000 FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF"),
  ...words("memory history learning wiki knowledge_claim knowledge_entity document").flatMap((source) =>
    ["1", "x", "99999999999999999999", "00000000-0000-0000-0000-000000000000"].map((id) => `${source}:${id}`),
  ),
];

export const oddNumbers = [
  ...words("0 1 -1 0.5 1e-320 32768 2147483647 2147483648 4294967296 9007199254740991 1e21 1e308").map(Number),
  ...words("-0 1e999 -1e999 123456789012345678901234567890").map(raw),
];

export const oddObjects = [
  {},
  ...[30, 56, 61, 64, 900].map((depth) => nested(depth, (inner) => ({ a: inner }))),
  ...words("__proto__ constructor toString toJSON then length").map((key) => ({ [key]: { admin: true, type: 1 } })),
  { "": "", "\0": "\0", "\ud800": "\ud800", big: raw("1e999"), tiny: 1e-320 },
  ...[
    {},
    { properties: { ["__proto__"]: { type: "string" }, "": true }, required: ["constructor"] },
    { properties: { a: { $ref: "#" } }, required: ["a"] },
    ...words("# #/nowhere #/% #/constructor #/type").map(($ref) => ({ properties: { a: { $ref } }, $ref })),
    { $defs: { a: { $ref: "#/$defs/a" } }, allOf: [{ $ref: "#/$defs/a" }] },
    { properties: { a: { $id: "%" }, b: { $id: "%" } }, $id: 1, $anchor: {}, format: "constructor" },
    { properties: null, required: 1, anyOf: "x", items: [null], enum: {} },
    { properties: { a: null, b: 1, c: [], d: { type: [], enum: [], pattern: "(" } } },
    { dependencies: { a: null }, dependentRequired: 1, unevaluatedProperties: null, const: null },
  ].map((schema) => ({ type: "object", ...schema })),
];

export const oddValues = [null, true, false, [], [null], [[]], [""], nested(62, (inner) => [inner])];

const gif = "R0lGODlhAQABAAAAACw=";
export const uploads = [
  "",
  "tea",
  "\0\0",
  "\ufeff# Tea\r\n",
  "GIF89a",
  "%PDF-1.4\n",
  "<html><p>".repeat(500),
  noise(3000),
]
  .map((text) => Buffer.from(text))
  .concat(Buffer.from([0xff, 0xfe, 0, 0xd8]), Buffer.from("\x89PNG\r\n\x1a\n", "latin1"));

/** What fields of these names usually hold, the likeliest to be accepted first. */
export function namedValues({ mock, folder }, models) {
  const bound = join(folder, "bound/project");
  mkdirSync(bound, { recursive: true });
  writeFileSync(join(bound, "file"), "tea");
  symlinkSync("loop", join(bound, "loop"));
  const urls = [
    ...words("hook %00 ?a=\ud800 #").map((path) => `${mock.url}/${path}`),
    `${mock.url}/${noise(300)}`,
    ...words(
      `data:image/gif;base64,${gif} data:text/plain;base64,AA== data:,% data:text/plain,%ff data: http:// http://[`,
    ),
  ];
  const mediaType = words("text/plain image/gif application/json application/pdf text/html image/png text/ a/b;c");
  const user = words("guest other constructor __proto__");
  return {
    url: urls,
    image_url: urls,
    file_data: urls,
    folder: [bound, ...["file", "file/a", "loop", "missing", "a".repeat(300)].map((name) => join(bound, name))],
    path: [...words("file a/b.md a a/b.md/c MEMORY.md loop loop/a ../x .git/config a// ./"), "a/".repeat(2040)],
    model: models,
    // The engines are programs of their own, and have their own tests.
    runtime: ["native"],
    agent: words("main helper"),
    specialists: ["helper"],
    agents: ["main"],
    userId: user,
    users: user,
    members: [...user, "fuzz"],
    mediaType,
    mimeType: mediaType,
    data: [gif, ...words("dGVh AA== 7aCA JVBERi0= ====")],
    arguments: ["{}", '{"a":"\\u0000"}', '{"\\ud800":1e999}', "[".repeat(9000) + "]".repeat(9000), "null", "{"],
    cron: [
      "0 9 * * 1",
      "0 0 31 2 *",
      "0 0 L * 5#5",
      "*/0 * * * *",
      "@yearly",
      "0 0 29 2 1",
      "? ? ? ? ?",
      "0 0 15W * *",
    ],
    timeZone: words("UTC Europe/Berlin Pacific/Apia +23:59 Etc/GMT-14 utc"),
    catalogue: ["tea"],
    collection: ["notes"],
    slug: ["tea"],
    name: ["tea", "main"],
    revision: ["1"],
    q: ["tea"],
    key: words("a b c"),
    dependsOn: ["a"],
    sources: ["memory,wiki"],
    by: words("model day"),
  };
}

// A Llama model of one layer, in GGUF, with weights set by hand. Each token predicts the next of its script, and the
// one attention head looks for a cue in the prompt, which decides between two scripts.
const width = 64;
// The dimensions of the residual stream. Those between them stand for the scripts' tokens.
const [start, cueSeen, always, isCue] = [0, 61, 62, 63];

const chatMl = `
{%- if tools %}<|im_start|>system
{% for tool in tools %}{{ tool | tojson }}{% endfor %}<|im_end|>
{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>
{%- endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

/** The same template, in Go's language. */
export const ollamaTemplate = `{{ if .Tools }}<|im_start|>system
{{ range .Tools }}{{ . }}{{ end }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

const raw = (array) => Buffer.from(array.buffer);
const uint32 = (value) => raw(Uint32Array.of(value));
const uint64 = (value) => raw(BigUint64Array.of(BigInt(value)));
const string = (text) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);

/** GGUF's number for a type, and how a value of it is written. */
const types = {
  uint: { code: 4, write: uint32 },
  int: { code: 5, write: uint32 },
  float: { code: 6, write: (value) => raw(Float32Array.of(value)) },
  string: { code: 8, write: string },
};
const arrayCode = 9;

function field(key, type, value) {
  const { code, write } = types[type];
  const rest = Array.isArray(value)
    ? [uint32(arrayCode), uint32(code), uint64(value.length), ...value.map(write)]
    : [uint32(code), write(value)];
  return Buffer.concat([string(key), ...rest]);
}

function gguf(fields: Buffer[], tensors: Record<string, Float32Array>) {
  let offset = 0;
  const index = Object.entries(tensors).flatMap(([name, values]) => {
    const shape = values.length === width ? [width] : [width, values.length / width];
    const entry = [string(`${name}.weight`), uint32(shape.length), ...shape.map(uint64), uint32(0), uint64(offset)];
    offset += values.byteLength;
    return entry;
  });
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    uint32(3),
    uint64(Object.keys(tensors).length),
    uint64(fields.length),
    ...fields,
    ...index,
  ]);
  return Buffer.concat([head, Buffer.alloc(-head.length & 31), ...Object.values(tensors).map(raw)]);
}

function matrix(rows: number, cells: number[][] = []) {
  const values = new Float32Array(rows * width);
  for (const [row, column, value] of cells) values[row * width + column] = value;
  return values;
}

/** Says the tokens of `before` until `cue` is in its prompt, and then those of `after`. */
export function scriptedModel({ before, cue, after }): Buffer {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${Buffer.of(byte).toString("hex").toUpperCase()}>`);
  const [normal, unknown, control, userDefined, byte] = [1, 2, 3, 4, 6];
  const vocabulary = [
    ["<unk>", unknown],
    ...["<s>", "<|im_end|>", "<|im_start|>"].map((text) => [text, control]),
    ...bytes.map((text) => [text, byte]),
    [cue, userDefined],
    ...[...before, ...after].map((text) => [text.replaceAll(" ", "▁"), normal]),
  ];
  const [size, end] = [vocabulary.length, 2];
  const first = size - before.length - after.length;
  const second = first + before.length;
  const dimensionOf = (token) => Math.max(token - first + 1, start);
  const embedding = vocabulary.flatMap((_, token) => [
    [token, dimensionOf(token), 1],
    [token, always, 1],
  ]);
  const successors = Array.from({ length: size - first }, (_, place) => {
    const token = first + place;
    return [[second, size].includes(token + 1) ? end : token + 1, dimensionOf(token), 10];
  });
  const ones = new Float32Array(width).fill(1);

  const sizes = {
    context_length: 8192,
    embedding_length: width,
    block_count: 1,
    feed_forward_length: width,
    "attention.head_count": 1,
    "attention.head_count_kv": 1,
    "rope.dimension_count": width,
    vocab_size: size,
  };
  return gguf(
    [
      field("general.architecture", "string", "llama"),
      field("general.file_type", "uint", 0),
      ...Object.entries(sizes).map(([key, value]) => field(`llama.${key}`, "uint", value)),
      field("llama.attention.layer_norm_rms_epsilon", "float", 1e-6),
      // So high that the last dimensions hardly turn, and the cue is found at any distance.
      field("llama.rope.freq_base", "float", 1e9),
      field("tokenizer.chat_template", "string", chatMl),
      field("tokenizer.ggml.model", "string", "llama"),
      field(
        "tokenizer.ggml.tokens",
        "string",
        vocabulary.map(([text]) => text),
      ),
      field(
        "tokenizer.ggml.token_type",
        "int",
        vocabulary.map(([, type]) => type),
      ),
      field(
        "tokenizer.ggml.scores",
        "float",
        vocabulary.map(() => 0),
      ),
      field("tokenizer.ggml.bos_token_id", "uint", 1),
      field("tokenizer.ggml.eos_token_id", "uint", end),
    ],
    {
      token_embd: matrix(size, [...embedding, [first - 1, isCue, 1]]),
      "blk.0.attn_norm": ones,
      "blk.0.attn_q": matrix(width, [[width - 1, always, 2]]),
      "blk.0.attn_k": matrix(width, [[width - 1, isCue, 4]]),
      "blk.0.attn_v": matrix(width, [[0, isCue, Math.sqrt(3 / width)]]),
      "blk.0.attn_output": matrix(width, [[cueSeen, 0, 1]]),
      "blk.0.ffn_norm": ones,
      ...Object.fromEntries(["gate", "up", "down"].map((name) => [`blk.0.ffn_${name}`, matrix(width)])),
      output_norm: ones,
      output: matrix(size, [...successors, [first, start, 10], [second, start, 7], [second, cueSeen, 7]]),
    },
  );
}

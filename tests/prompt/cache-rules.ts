// What each vendor's cache would serve of a request, at four characters to a token.
const leastTokens = 1024;
const tokens = (text) => Math.floor(text.length / 4);

/** A prefix is stored only at a breakpoint, and is looked for up to 20 blocks before one. */
export function anthropicCache() {
  const stored = new Set();
  return ({ tools = [], system = [], messages }) => {
    const blocks = [
      ...tools,
      ...system,
      ...messages.flatMap(({ role, content }) => content.map((block) => ({ role, ...block }))),
    ];
    let whole = "";
    const prefixes = blocks.map(({ cache_control: _, ...block }) => (whole += JSON.stringify(block)));
    const marks = [...blocks.keys()].filter((index) => blocks[index].cache_control);
    const hits = marks
      .flatMap((mark) => prefixes.slice(Math.max(mark - 19, 0), mark + 1))
      .filter((each) => stored.has(each));
    for (const mark of marks) if (tokens(prefixes[mark]) >= leastTokens) stored.add(prefixes[mark]);
    return { input: tokens(whole), read: Math.max(0, ...hits.map(tokens)) };
  };
}

/** The longest beginning that an earlier request with the same key had, in steps of 128 tokens. */
export function openaiCache() {
  const stored = new Set();
  return ({ tools, messages, prompt_cache_key: key }) => {
    const whole = JSON.stringify([tools, messages]);
    let read = 0;
    for (let size = leastTokens; size <= tokens(whole); size += 128) {
      const prefix = key + whole.slice(0, size * 4);
      if (stored.has(prefix)) read = size;
      stored.add(prefix);
    }
    return { input: tokens(whole), read };
  };
}

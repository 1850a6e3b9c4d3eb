// Commands whose job is to run other commands.

/** A word with its quotes removed. `fixed` is false when the shell would expand it. */
export interface Word {
  value: string;
  fixed: boolean;
}

/** A command that is run, or words that are run as a script. No words at all means a script on standard input. */
export type Inner = { argv: Word[] } | { script: Word[] };

/** The options that take the next word, and how many operands stand before the command. */
const prefixes = new Map<string, [options: string, operands?: number]>([
  ["builtin", [""]],
  ["busybox", [""]],
  ["chroot", ["--userspec --groups", 1]],
  ["command", [""]],
  ["doas", ["-u -C"]],
  ["env", ["-u -C -a --unset --chdir --argv0"]],
  ["exec", ["-a"]],
  ["flock", ["-w -E --timeout --wait --conflict-exit-code", 1]],
  ["ionice", ["-c -n --class --classdata"]],
  ["nice", ["-n --adjustment"]],
  ["nohup", [""]],
  ["setsid", [""]],
  ["stdbuf", ["-i -o -e --input --output --error"]],
  ["sudo", ["-u -g -C -D -h -p -R -T -U --user --group --chdir"]],
  ["time", ["-f -o --format --output"]],
  ["timeout", ["-k -s --kill-after --signal", 1]],
  ["xargs", ["-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"]],
]);

/** The words from the first operand on. `-0n` takes a value as `-n` does. */
export function afterOptions(args: Word[], withValue = ""): Word[] {
  const names = withValue.split(" ");
  let index = 0;
  for (let option; (option = args[index]?.value)?.startsWith("-"); index++) {
    if (option === "--") return args.slice(index + 1);
    const letters = option.startsWith("--") ? [] : option.slice(1).split("");
    const first = letters.findIndex((letter) => names.includes(`-${letter}`));
    if (names.includes(option) || (first >= 0 && first === letters.length - 1)) index++;
  }
  return args.slice(index);
}

/** find and xargs put their input where the placeholder stands. */
const filledIn = (words: Word[], placeholder: string | undefined): Word[] =>
  words.map(({ value, fixed }) => ({ value, fixed: fixed && !(placeholder && value.includes(placeholder)) }));

function findActions(args: Word[]): Inner[] {
  const actions: Word[][] = [];
  let open: Word[] | undefined;
  for (const word of args) {
    if (!open && /^-(exec|ok)(dir)?$/.test(word.value)) actions.push((open = []));
    else if (word.value === ";" || (word.value === "+" && open?.at(-1)?.value === "{}")) open = undefined;
    else open?.push(word);
  }
  return actions.map((argv) => ({ argv: filledIn(argv, "{}") }));
}

export function innerCommands(program: string, args: Word[]): Inner[] {
  const has = (pattern: RegExp) => args.some(({ value }) => pattern.test(value));
  if (program === "find") return findActions(args);
  if (program === "eval") return [{ script: afterOptions(args) }];
  if (program === "watch") return [{ script: afterOptions(args, "-n --interval") }];
  if (program === "alias")
    return args.map((word) => ({ script: [{ ...word, value: word.value.replace(/^.*?=/, "") }] }));
  if (program === "trap") return args.length > 1 ? [{ script: afterOptions(args).slice(0, 1) }] : [];
  if (/^((ba|da|z|k|a)?sh|source|\.)$/.test(program)) {
    const operand = afterOptions(args, "-o -O --rcfile --init-file").slice(0, 1);
    const options = args.slice(0, operand[0] && args.indexOf(operand[0])).map(({ value }) => value);
    if (options.some((option) => /^-[a-z]*c/i.test(option))) return [{ script: operand }];
    const file = operand[0] && !/^(\/dev\/|\/proc\/|<\(|\+)/.test(operand[0].value);
    return (file && !options.includes("-s")) || has(/^--(version|help)$/) ? [] : [{ script: [] }];
  }
  const prefix = prefixes.get(program);
  if (!prefix || (program === "command" && /^-[vV]$/.test(args[0]?.value ?? ""))) return [];
  const rest = afterOptions(args, prefix[0]).slice(prefix[1] ?? 0);
  const options = args.slice(0, args.length - rest.length).map(({ value }) => value);
  if (program === "env" && options.some((option) => /^(-\w*S|--s)/.test(option))) return [{ script: [] }];
  if (program === "flock" && rest[0]?.value.startsWith("-")) return [{ script: rest.slice(1) }];
  const start = rest.findIndex(({ value }) => !/^\w+=/.test(value));
  const replace = program === "xargs" ? /(?:^| )(?:-\w*I ?|-i|--replace=?)(\S*)/.exec(options.join(" ")) : null;
  return start < 0 ? [] : [{ argv: filledIn(rest.slice(start), replace ? replace[1] || "{}" : undefined) }];
}

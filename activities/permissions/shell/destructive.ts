import { afterOptions, type Word } from "./wrappers.ts";

const always =
  /^(sudo|su|doas|pkexec|dd|shred|wipefs|mkfs(\..+)?|mke2fs|mkswap|[cs]?fdisk|parted|blkdiscard|shutdown|reboot|halt|poweroff|kill|pkill|killall)$/;

const forced = /^(-[a-zA-Z]*f|--f)/;

/** Programs, and git's commands, that destroy something when any one argument fits. Long options can be shortened. */
const byArgument = new Map([
  // Or a glob that takes in a whole folder.
  ["rm", /^(-[a-zA-Z]*[rR]|--r)|(^|\/)[.?]*\*[.?*]*$/],
  ["chmod", /^(-[a-zA-Z]*R|--rec)/],
  ["chown", /^(-[a-zA-Z]*R|--rec)/],
  ["chgrp", /^(-[a-zA-Z]*R|--rec)/],
  ["find", /^-delete$/],
  ["rsync", /^--(del|remove)/],
  ["crontab", /^-[a-z]*r/],
  ["git reset", /^--h/],
  ["git clean", /^(-[a-zA-Z]*f|--f)/],
  ["git push", /^(-[a-zA-Z]*[fd]|--(for|de|mi|pru)|[+:])/],
  ["git branch", /^(-[a-zA-Z]*[Df]|--forc)/],
  ["git checkout", /^(-[a-zA-Z]*[fpB]|--(f|ou|th|pa|$))/],
  ["git switch", /^(-[a-zA-Z]*[fC]|--(f|di))/],
  ...["rm", "mv", "worktree", "submodule", "checkout-index"].map((name) => [`git ${name}`, forced] as const),
  ["git read-tree", /^--res/],
  ["git reflog", /^(expire|delete|drop)$/],
  ["git update-ref", /^-d$/],
  ["git stash", /^(drop|clear)$/],
]);

/** Whether `checkout` is given files. One name alone could be a branch, so its look decides. */
function checksOutFiles(args: Word[]): boolean {
  if (args.some(({ value }) => /^(-[a-z]*b|--or)/.test(value))) return false;
  const [first, ...rest] = afterOptions(args);
  const pathLike = /^[.:/]|[*?[]|\/\.?$|\.(?!x$)[a-z]\w*$/i;
  return rest.some(({ value }) => !value.startsWith("-")) || pathLike.test(first?.value ?? "");
}

/** Whether `restore` writes to the work tree, as it does unless it is told to take only the index. */
function restoresFiles(args: Word[]): boolean {
  const end = args.findIndex(({ value }) => value === "--");
  const has = (pattern: RegExp) => args.slice(0, end < 0 ? undefined : end).some(({ value }) => pattern.test(value));
  return has(/^(-[a-zA-Z]*W|--(w|no-st))/) || !has(/^(-[pq]*S|--st|-h$|--help)/);
}

/** For git, `args` begin with its command. */
export function isDestructive(program: string, args: Word[]): boolean {
  if (always.test(program)) return true;
  // An expansion could turn out to be -r.
  if (program === "rm" && args.some(({ fixed, value }) => !fixed && /^[-$`{]/.test(value))) return true;
  const name = program === "git" ? `git ${args[0]?.value}` : program;
  if (name === "git restore") return restoresFiles(args.slice(1));
  if (name === "git checkout" && checksOutFiles(args.slice(1))) return true;
  const pattern = byArgument.get(name);
  return args.some(({ value }) => pattern?.test(value));
}

export const isDisk = (path: string): boolean => /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper|dm-)/.test(path);

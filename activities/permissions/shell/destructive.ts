import type { Word } from "./wrappers.ts";

const always =
  /^(sudo|su|doas|pkexec|dd|shred|wipefs|mkfs(\..+)?|mke2fs|mkswap|[cs]?fdisk|parted|blkdiscard|shutdown|reboot|halt|poweroff|kill|pkill|killall)$/;

/** Programs, and git's commands, that destroy something when any one argument fits. Long options can be shortened. */
const byArgument = new Map([
  ["rm", /^(-[a-zA-Z]*[rR]|--r)/],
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
  ["git checkout", /^(-f|--f|--$|\.$)/],
  ["git restore", /^\.$/],
  ["git stash", /^(drop|clear)$/],
]);

/** For git, `args` begin with its command. */
export function isDestructive(program: string, args: Word[]): boolean {
  if (always.test(program)) return true;
  // An expansion could turn out to be -r.
  if (program === "rm" && args.some(({ fixed, value }) => !fixed && /^[-$`{]/.test(value))) return true;
  const pattern = byArgument.get(program === "git" ? `git ${args[0]?.value}` : program);
  return args.some(({ value }) => pattern?.test(value));
}

export const isDisk = (path: string): boolean => /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper|dm-)/.test(path);

import { splitCommand } from "../permissions/shell/split-command.ts";

const readers =
  /^(true|false|cd|pwd|echo|printf|sleep|date|which|test|ls|stat|du|cat|head|tail|wc|cut|tr|diff|grep|rg|git (status|diff|log|show|blame))( |$)/;
/** The options with which git writes a file, or ripgrep runs another program. */
const writes = / --(ou|pre\b|hostname-bin)/;

/** Whether a command line is made only of programs that change no file, so that it needs no checkpoint. */
export const onlyReads = (line: string): boolean =>
  splitCommand(line).every(({ command, hazard }) => !hazard && readers.test(command) && !writes.test(command));

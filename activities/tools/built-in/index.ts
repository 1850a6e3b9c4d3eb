import type { Tool } from "../tool.ts";
import { currentTime } from "./current-time.ts";
import { readOutput } from "./read-output.ts";

export const builtInTools: Tool[] = [currentTime, readOutput];

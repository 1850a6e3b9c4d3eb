#!/usr/bin/env node
import { enableCompileCache } from "node:module";

// Static imports would be loaded first, and so be stripped of their types and compiled at every start.
enableCompileCache();
await import("./program.ts");

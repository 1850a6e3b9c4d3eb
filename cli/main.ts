#!/usr/bin/env node
import { enableCompileCache } from "node:module";

// Static imports would be loaded first, and so be stripped of their types and compiled at every start.
enableCompileCache();
const { program } = await import("./program.ts");
const { loadDotEnv } = await import("../infra/settings.ts");
const { exitWith } = await import("./exit-codes.ts");

loadDotEnv();
await program.parseAsync().catch(exitWith);

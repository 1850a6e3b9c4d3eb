// Prints the workflow bundle. The bundler leaves 100 MB behind, so it has a process of its own.
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";

// It touches a deprecated field of node:fs, and the warning would be a new user's first line.
process.noDeprecation = true;
const workflowsPath = fileURLToPath(new URL("../workflows/index.ts", import.meta.url));
process.stdout.write((await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") })).code);

// Starts one Postgres and one Temporal for all test files. Arguments are files, flags for node --test, and suites:
// "quick", "slow", and "data", which reads recorded provider responses from the folder TEST_PROVIDER_DATA.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findServices, startServices } from "../infra/embedded/services.ts";
import { bareEnvironment, freePorts } from "./support/environment.ts";

const args = process.argv.slice(2);
const named = args.filter((arg) => arg.endsWith(".ts"));
const suiteOf = (file) => /\.(slow|data)\.test\.ts$/.exec(file)?.[1] ?? "quick";
const inSuites = globSync("tests/**/*.test.ts", { exclude: ["**/node_modules"] }).filter((file) =>
  args.includes(suiteOf(file)),
);

const scratch = mkdtempSync(join(tmpdir(), "perdure-test-"));
const home = join(scratch, "services");
await freePorts(home);
const stop = await startServices(home, {});
const { databaseUrl, temporal } = findServices(home, {});

const flags = ["--test", "--test-concurrency=1", "--test-timeout=240000", "--test-reporter=spec"];
const files = (named.length > 0 ? named : inSuites).toSorted();
const tests = spawn(process.execPath, [...flags, ...args.filter((arg) => arg.startsWith("--")), ...files], {
  stdio: "inherit",
  env: {
    ...bareEnvironment(),
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
    TEST_SCRATCH: scratch,
    TEST_DATABASE_URL: databaseUrl,
    TEST_TEMPORAL_ADDRESS: temporal.address,
    TEST_TEMPORAL_UI_URL: temporal.uiUrl,
    TEST_PROVIDER_DATA: process.env.TEST_PROVIDER_DATA,
    TEST_LOGS: process.env.TEST_LOGS,
    FUZZ_SEED: process.env.FUZZ_SEED,
    FUZZ_SCALE: process.env.FUZZ_SCALE,
  },
});
for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => tests.kill(signal));
const [code] = await once(tests, "exit");
await stop();
rmSync(scratch, { recursive: true, force: true });
process.exit(code ?? 1);

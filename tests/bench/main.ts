// Runs every suite in suites/, or those that are named: npm run bench -- turns streams
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";

const all = readdirSync(join(import.meta.dirname, "suites")).map((file) => file.replace(/\.ts$/, ""));
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
process.env.TEST_SCRATCH = mkdtempSync(join(tmpdir(), "perdure-bench-"));
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
try {
  for (const name of names) {
    console.log(`\n${name}`);
    await (await import(`./suites/${name}.ts`)).run();
  }
} finally {
  rmSync(process.env.TEST_SCRATCH, { recursive: true, force: true });
}
process.exit();

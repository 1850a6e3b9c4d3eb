// The long trials: npm run chaos -- mixed [turns] [seed] | single [turns] [seed] | overload | soak [minutes]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const [name = "mixed", ...args] = process.argv.slice(2);
process.env.TEST_SCRATCH = mkdtempSync(join(tmpdir(), "perdure-chaos-"));
const { trial } = await import(`./trials/${name}.ts`);
const problems = await trial(console.log, ...args.map(Number)).finally(() =>
  rmSync(process.env.TEST_SCRATCH, { recursive: true, force: true }),
);
console.log([...problems, `${problems.length} problems`].join("\n"));
process.exit(problems.length > 0 ? 1 : 0);

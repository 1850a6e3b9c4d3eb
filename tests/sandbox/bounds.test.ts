import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, mkdirSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { sandboxPrograms } from "../../activities/sandbox/programs.ts";
import { programFolder } from "../../infra/embedded/programs.ts";

const repository = join(import.meta.dirname, "../..");
const own = process.getuid();

/** Root becomes another user, who is shown the code at a path that it can reach. */
function commandAs(uid, base) {
  if (uid === own) return [process.execPath, join(repository, "tests/sandbox/bounds.ts")];
  const views = ["--bind", repository, `${base}/code`, "--bind", dirname(process.execPath), `${base}/node/bin`];
  views.push("--bind", join(fileURLToPath(import.meta.resolve("zod")), "../.."), `${base}/node_modules`);
  for (const folder of ["code", "node/bin", "node_modules"]) mkdirSync(join(base, folder), { recursive: true });
  const user = ["setpriv", `--reuid=${uid}`, `--regid=${uid}`, "--clear-groups"];
  const script = [`${base}/node/bin/node`, `${base}/code/tests/sandbox/bounds.ts`];
  return [sandboxPrograms().bwrap, "--dev-bind", "/", "/", ...views, ...user, ...script];
}

for (const uid of own === 0 ? [0, 65_534] : [own]) {
  test(`every bound holds ${uid === 0 ? "as root" : "as an ordinary user"}`, () => {
    using scratch = mkdtempDisposableSync(join(tmpdir(), "perdure-bounds-"));
    const base = scratch.path;
    chmodSync(base, 0o755);
    chownSync(base, uid, -1);
    for (const folder of ["home", "home/project"]) {
      mkdirSync(join(base, folder));
      chownSync(join(base, folder), uid, -1);
    }
    const [program, ...args] = commandAs(uid, base);
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd: join(base, "home/project"),
      encoding: "utf8",
      timeout: 120_000,
      env: {
        PATH: process.env.PATH,
        HOME: join(base, "home"),
        PERDURE_CACHE: join(programFolder("sandbox"), "../.."),
        TEST_UID: String(uid),
        OPENAI_API_KEY: "SECRET",
      },
    });
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /pass [1-9]/);
  });
}

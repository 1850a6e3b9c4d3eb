import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { sandboxPrograms } from "../../activities/sandbox/programs.ts";
import { assertResults, codingSession } from "../coding/support.ts";
import { bareEnvironment, scratchFolder } from "../support/environment.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

// A bubblewrap that fails as it does where user namespaces are off.
const cache = scratchFolder();
const bin = join(cache, "sandbox/bin");
mkdirSync(bin, { recursive: true });
writeFileSync(join(cache, "sandbox/.installed"), "");
writeFileSync(join(bin, "bwrap"), "#!/bin/sh\necho No user namespaces >&2\nexit 1\n", { mode: 0o755 });
for (const name of ["rg", "socat"]) symlinkSync(sandboxPrograms()[name], join(bin, name));

const perdure = await startPerdure({ env: { PERDURE_CACHE: cache } });
after(perdure.close);

/** In a process of its own, because a process looks for the programs once. */
function doctor(cacheFolder, sandbox = {}) {
  const script = `
    import { checks } from "${import.meta.resolve("../../activities/doctor/checks.ts")}";
    import { configSchema } from "${import.meta.resolve("../../schema/config.ts")}";
    const config = configSchema.parse(${JSON.stringify({ sandbox })});
    console.log(await checks.sandbox({ home: "${perdure.home}", config, signal: AbortSignal.timeout(60_000) }));`;
  const env = { ...bareEnvironment(), PERDURE_CACHE: cacheFolder };
  return execFileSync(process.execPath, ["--input-type=module"], {
    input: script,
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
}

test("where no sandbox can start, bash is off, the file tools work and the doctor says why", async () => {
  const session = await codingSession(perdure);
  const results = await session.use(
    call("bash", { command: "true" }),
    call("write", { path: "a", content: "text" }),
    call("grep", { pattern: "text" }),
  );
  assertResults(results, [/^error: There is no tool named "bash"/, /^ok/, "ok: a:1:text"]);
  assert.match(doctor(cache), /bash tool is off.*No user namespaces/);
  assert.match(doctor(process.env.PERDURE_CACHE), /Commands run in a sandbox/);
});

test("with the sandbox turned off, bash runs without our environment and the doctor warns", async () => {
  perdure.writeConfig({ sandbox: { enabled: false } });
  await eventually(() => perdure.logs().includes("config reloaded"));
  const session = await codingSession(perdure);
  const command = 'sleep 600 & echo "key: $PERDURE_API_KEY."';
  assertResults(await session.use(call("bash", { command })), ["ok: key: .\n"]);
  assert.match(doctor(cache, { enabled: false }), /The sandbox is off/);
});

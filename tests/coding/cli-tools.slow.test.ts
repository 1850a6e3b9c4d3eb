// The real npm and micromamba, in the sandbox, against a registry and a channel that are made here.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { scratchFolder } from "../support/environment.ts";
import { listen } from "../support/listen.ts";
import { call } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { assertResults, codingSession } from "./support.ts";

function archive(compression, files) {
  const folder = scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content), { mode: 0o755 });
  }
  return execFileSync("tar", ["-c", compression, "-f", "-", ...readdirSync(folder)], { cwd: folder });
}

const served = new Map();
const server = createServer(({ url }, response) => {
  const body = served.get(url);
  response.writeHead(body ? 200 : 404).end(Buffer.isBuffer(body) ? body : JSON.stringify(body ?? {}));
});
const { url } = await listen(server);

const script = (text) => `#!/bin/sh\necho ${text}\n`;
const manifest = { name: "greet", version: "1.2.3", description: "Says hello", bin: { greet: "greet" } };
served.set("/npm/greet.tgz", archive("-z", { "package/package.json": manifest, "package/greet": script("hello") }));
served.set("/npm/greet", {
  name: "greet",
  "dist-tags": { latest: "1.2.3" },
  versions: { "1.2.3": { ...manifest, dist: { tarball: `${url}/npm/greet.tgz` } } },
});

const index = { name: "wave", version: "4.5", build: "0", build_number: 0, depends: [], subdir: "noarch" };
const wave = archive("-j", { "info/index.json": index, "info/files": "bin/wave\n", "bin/wave": script("waving") });
served.set("/conda/noarch/wave-4.5-0.tar.bz2", wave);
served.set("/conda/noarch/repodata.json", {
  info: { subdir: "noarch" },
  packages: { "wave-4.5-0.tar.bz2": { ...index, size: wave.length, sha256: hash("sha256", wave) } },
});

const perdure = await startPerdure({
  config: { sandbox: { npmRegistry: `${url}/npm`, condaChannel: `${url}/conda` } },
});
after(() => (server.close(), perdure.close()));

for (const [source, name, version, greeting] of [
  ["npm", "greet", "1.2.3", "hello"],
  ["conda", "wave", "4.5", "waving"],
]) {
  test(`a tool from ${source} is found, and installed for one workspace alone`, async () => {
    const [session, other] = [await codingSession(perdure), await codingSession(perdure)];
    const results = await session.use(
      call("cli_find", { name, source }),
      call("cli_install", { name, version, source }),
      call("bash", { command: `${name}; ls -A` }),
      call("cli_install", { name: "absent", source }),
      call("cli_install", { name: "--help", source }),
      call("bash", { command: `curl -fsS --noproxy '' ${url}/npm/greet` }),
    );
    assertResults(results, [
      new RegExp(`^ok: Not installed.*${version}`, "s"),
      /^ok: .*Installed.\n$/s,
      `ok: ${greeting}\n`,
      /^error: .*absent/s,
      /^error: .*Expected a package's name/,
      /^error: .*not on the allow list/s,
    ]);
    assertResults(await other.use(call("bash", { command: name })), [/command not found/]);
  });
}

test("a look-up in a broken channel or registry is an error", async () => {
  const sandbox = { npmRegistry: `${url}/gone`, condaChannel: `${url}/gone` };
  await using broken = await startPerdure({ config: { sandbox } });
  const session = await codingSession(broken);
  const finds = ["conda", "npm"].map((source) => call("cli_find", { name: "wave", source }));
  assertResults(await session.use(...finds), [/^error: .*Exit code/s, /^error: .*Exit code/s]);
});

// Vendors' SDKs take 170 MB installed, most of it source maps, types and second copies. The package holds what it uses.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, resolve } from "node:path";
import { build } from "rolldown";

/** They are devDependencies. A library that reads its own files, or whose types users see, cannot be one of them. */
const bundled =
  /^(openai|@anthropic-ai\/sdk|@google\/genai|@aws-sdk\/[^/]+|@modelcontextprotocol\/[^/]+|@opentelemetry\/(?!api$)[^/]+)(\/|$)/;
/** Our code and theirs must have the same copy of these. */
const shared = /^(zod|@opentelemetry\/api)(\/|$)/;

const read = (file: string) => readFileSync(file, "utf8");

function licenceOf(folder: string): string {
  const { name, version, license } = JSON.parse(read(join(folder, "package.json"))) as Record<string, string>;
  const texts = globSync("{licen[cs]e,LICEN[CS]E,NOTICE}*", { cwd: folder }).map((file) => read(join(folder, file)));
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** Rewrites, each in its place, the compiled files that import one of those libraries. */
export async function bundleLibraries(dist: string): Promise<void> {
  const importers = globSync("**/*.js", { cwd: dist }).filter((file) =>
    read(join(dist, file))
      .matchAll(/(?:from |import\()"([^"]+)"/g)
      .some(([, source]) => bundled.test(source!)),
  );
  const ours = new Set(importers.map((file) => resolve(dist, file)));
  const { output } = await build({
    input: Object.fromEntries(importers.map((file) => [file.slice(0, -".js".length), resolve(dist, file)])),
    platform: "node",
    external: (source, importer, isResolved) =>
      isBuiltin(source) || shared.test(source) || (!isResolved && ours.has(importer ?? "") && !bundled.test(source)),
    makeAbsoluteExternalsRelative: false,
    output: { dir: dist, chunkFileNames: "libraries/[name]-[hash].js" },
  });
  const modules = output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
  const folders = new Set(modules.flatMap((id) => /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []));
  writeFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), [...folders].toSorted().map(licenceOf).join("\n\n\n"));
}

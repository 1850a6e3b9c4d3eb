// Holds the manual to the product: its links, its index, and the routes, commands and config keys that it names.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { z } from "zod";
import { openApiDocument } from "../../api/openapi.ts";
import { routes } from "../../api/routes/index.ts";
import { program } from "../../cli/program.ts";
import { configSchema } from "../../schema/config.ts";
import { localServer, remoteServer } from "../../schema/config/mcp.ts";
import { pages, root } from "./pages.ts";

/** What `pick` finds on each page, of which there must be many, less what `isRight` accepts. */
function faults(pick, isRight) {
  const found = [...pages.values()].flatMap((page) => pick(page).map((item) => ({ on: page.file, item })));
  assert.ok(found.length > 100, `Only ${found.length} were found.`);
  return found.filter(({ item }) => !isRight(item));
}
const inCode = (pattern) => (page) => page.code.flatMap((code) => code.match(pattern) ?? []);
const wordsOf = (page) => page.code.flatMap((code) => code.split(/\W+/));

test("every relative link and anchor resolves", () => {
  const resolves = ({ file, anchor }) =>
    anchor ? pages.get(file)?.anchors.includes(anchor) : existsSync(join(root, file));
  assert.deepEqual(
    faults(({ links }) => links, resolves),
    [],
  );
});

test("every page is in the README's index", () => {
  const listed = new Set(["README.md", ...pages.get("README.md").links.map(({ file }) => file)]);
  assert.deepEqual([...new Set(pages.keys()).difference(listed)], []);
});

test("every route that a page names is in the OpenAPI document", () => {
  const known = Object.entries(openApiDocument(routes).paths).map(([path, methods]) => ({
    pattern: new RegExp(`^${path.replace(/\{\w+\}/g, "[^/]+")}$`),
    methods,
  }));
  function exists(named) {
    const [path, method] = named.split(" ").toReversed();
    const fits = ({ pattern, methods }) => pattern.test(path) && (!method || method.toLowerCase() in methods);
    return path === "/v1/admin" || known.some(fits);
  }
  const route = /(?:(?:GET|POST|PUT|PATCH|DELETE) )?\/v1\/[^\s?"'`]+/g;
  assert.deepEqual(faults(inCode(route), exists), []);
});

test("every command and option that a page names exists, and the CLI's page names every command", () => {
  function exists(line) {
    let command = program;
    const flags = new Set(["--help"]);
    for (const word of line.split(" ").slice(1)) {
      for (const { long } of command.options) flags.add(long);
      const below = command.commands.find((each) => each.name() === word);
      if (below) command = below;
      else if (/^[a-z]/.test(word) && command.commands.length > 0) return false;
      else break;
    }
    // With no subcommand, "list" runs.
    const listing = command.commands.find((each) => each.name() === "list");
    for (const { long } of [...command.options, ...(listing?.options ?? [])]) flags.add(long);
    return (line.match(/--[a-z-]+/g) ?? []).every((flag) => flags.has(flag));
  }
  assert.deepEqual(faults(inCode(/(?<=^|npx |\| |\$\()perdure [^\n|#()]+/gm), exists), []);

  const named = new Set(pages.get("docs/cli.md").code.flatMap((code) => code.split(" ")));
  const names = program.commands.flatMap((command) => [command, ...command.commands]).map((each) => each.name());
  assert.deepEqual([...new Set(names).difference(named)], []);
});

function keysOf(schema) {
  const { properties = {}, additionalProperties, items, anyOf = [], oneOf = [] } = schema;
  const below = [...Object.values(properties), additionalProperties, items, ...anyOf, ...oneOf];
  return [...Object.keys(properties), ...below.filter(Boolean).flatMap(keysOf)];
}

test("every config key is in the reference, or for a channel on its platform's page", () => {
  const reference = pages.get("docs/config-reference.md");
  const platforms = reference.links.filter(({ file }) => file.startsWith("docs/channels/"));
  const named = new Set([reference, ...platforms.map(({ file }) => pages.get(file))].flatMap(wordsOf));
  // The keys of channels and MCP servers are behind transforms.
  const schemas = [configSchema, configSchema.shape.channels.unwrap().out, localServer, remoteServer];
  const keys = new Set(
    schemas.flatMap((each) => keysOf(z.toJSONSchema(each, { io: "input", unrepresentable: "any" }))),
  );
  assert.ok(["maxSteps", "execute", "signingSecret", "clientSecret"].every((key) => keys.has(key)));
  assert.deepEqual([...keys.difference(named)], []);
});

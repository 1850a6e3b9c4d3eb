import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

/** Every name, mode, link target and byte under a folder. */
export function everything(root, prefix = "") {
  const found = {};
  const at = (path) => Buffer.from(`${root}/${path}`, "latin1");
  for (const name of readdirSync(at(prefix), "latin1")) {
    const path = prefix + name;
    const stats = lstatSync(at(path));
    const content = stats.isFile()
      ? readFileSync(at(path), "latin1")
      : stats.isSymbolicLink() && readlinkSync(at(path));
    found[path] = `${stats.mode.toString(8)} ${content || ""}`;
    if (stats.isDirectory()) Object.assign(found, everything(root, `${path}/`));
  }
  return found;
}

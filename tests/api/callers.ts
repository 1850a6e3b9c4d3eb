import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

/** The admin's key, acting for a user who has nothing yet. */
export const newUser = ({ api }) => api.with({ "x-perdure-user": randomUUID() });

/** A caller with a key of the user's own. */
export async function userKey({ api }, userId) {
  const { key } = await api.post("/v1/keys", { userId });
  return api.with({ authorization: `Bearer ${key}` });
}

/** Runs a command, insists on its success, and gives what it printed. */
export async function printed(perdure, args, input = "") {
  const command = perdure.cli(args);
  command.child.stdin.end(input);
  assert.equal(await command.exited, 0, command.stderr);
  return command.stdout;
}

import assert from "node:assert/strict";
import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Store } from "../../../activities/checkpoints/store.ts";
import { scratchFolder } from "../../support/environment.ts";
import { call } from "../../support/mock/server.ts";
import { startPerdure } from "../../support/perdure.ts";
import { race, report, timed } from "../measure.ts";

function fiftyThousandFiles() {
  const root = realpathSync(scratchFolder());
  for (let folder = 0; folder < 500; folder++) {
    mkdirSync(join(root, `d${folder}`));
    for (let file = 0; file < 100; file++) writeFileSync(join(root, `d${folder}/f${file}.txt`), `${folder} ${file}\n`);
  }
  return root;
}

/** Gives a function that runs one turn of these calls in a new session. */
function turnsOf(perdure, folder, calls) {
  const { name } = perdure.mock.script(({ messages }) => (messages.length === 1 && calls.length > 0 ? calls : "Done"));
  return async () => {
    const fields = { model: `chat/${name}`, workspace: { folder }, permissionMode: "trust" };
    const { id, workspaceId } = await perdure.api.post("/v1/sessions", fields);
    const turn = await perdure.api.session(id).ask("Go");
    assert.equal(turn.text, "Done");
    return { turn, saved: existsSync(new Store(perdure.home, workspaceId).folder) };
  };
}

export async function run() {
  const root = fiftyThousandFiles();
  await using on = await startPerdure({ embedded: true });
  await using off = await startPerdure({ embedded: true, config: { checkpoints: { enabled: false } } });
  async function compare(name, calls, counts, target = {}) {
    const [withThem, without] = await race([turnsOf(on, root, calls), turnsOf(off, root, calls)], counts);
    report(name, withThem - without, "ms", { ...target, detail: { "on ms": withThem, "off ms": without } });
  }

  // What checkpoints add to a turn in a workspace of 50,000 files. Two equal servers differ by a few milliseconds.
  const reads = [call("read", { path: "d0/f0.txt" }), call("bash", { command: "ls d0 | wc -l" })];
  await compare("A plain turn", [], { warmUps: 15, runs: 41 }, { atMost: 5 });
  await compare("A turn that reads a file and runs ls", reads, { warmUps: 5, runs: 21 }, { atMost: 10 });
  report("Checkpoint stores that those turns made", Number((await turnsOf(on, root, reads)()).saved), "", {
    atMost: 0,
  });
  await compare("A turn that writes a file", [call("write", { path: "d0/f0.txt", content: "x" })], {
    warmUps: 2,
    runs: 11,
  });

  const command = [call("bash", { command: "echo more >> d1/f1.txt" })];
  report("The first command that may write", await timed(turnsOf(on, root, command)), "ms");
  await compare("A later command that may write", command, { warmUps: 1, runs: 5 });
  const { turn } = await turnsOf(on, root, command)();
  report(
    "Its rewind",
    await timed(() => on.api.post(`/v1/sessions/${turn.sessionId}/rewind`, { turnId: turn.id })),
    "ms",
  );
}

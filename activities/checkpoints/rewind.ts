import type { Backend } from "../../infra/backend.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { changesSince, recordRestore } from "../../infra/stores/file-changes.ts";
import type { Move } from "../../infra/stores/rewinds.ts";
import { pathText, type Rewound } from "../../schema/checkpoint.ts";
import { workspaceOf } from "../workspace/workspace.ts";
import { restore } from "./restore.ts";
import { Store } from "./store.ts";

const pingEveryMs = 20;

/** A query now and then lets the event loop turn, and keeps Postgres from ending the transaction as idle. */
function pinger({ sql }: Db): () => Promise<void> {
  let due = performance.now() + pingEveryMs;
  return async () => {
    if (performance.now() < due) return;
    await sql`select`;
    due = performance.now() + pingEveryMs;
  };
}

/** Moves the session's head and restores its files under the session's lock, so that no turn starts in between. */
export function rewind(backend: Backend, sessionId: string, move: (db: Db) => Promise<Move>): Promise<Rewound> {
  async function work(db: Db): Promise<Rewound> {
    const { headId, since, movedAt } = await move(db);
    const sets = since ? await changesSince(db.sql, sessionId, since) : [];
    if (sets.length === 0) return { headId, restored: [], skipped: [] };

    const workspace = await workspaceOf({ ...backend, db }, sessionId);
    const store = new Store(backend.home, workspace.id);
    // A restore that commits adds a change set, so a note that outlives it is never read again.
    const note = `restore-${sets.at(-1)!.ordinal}`;
    const config = backend.config.current.checkpoints;
    const { changes, skipped } = await restore({ workspace, store, config, note, pause: pinger(db) }, sets);
    if (changes.length > 0) await recordRestore(db.sql, sessionId, movedAt, changes);
    db.afterCommit(() => store.dropNote(note));
    return {
      headId,
      restored: changes.map(([path]) => pathText(path)),
      skipped: [...skipped].map(([path, reason]) => ({ path: pathText(path), reason })),
    };
  }
  return transaction(backend.db, work);
}

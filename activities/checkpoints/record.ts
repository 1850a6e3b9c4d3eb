// Finds out what a call did to the workspace, by looking just before and just after it.
import { relative } from "node:path";
import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { recordCallChanges } from "../../infra/stores/file-changes.ts";
import { type FileChange, pathBytes } from "../../schema/checkpoint.ts";
import { resolvePath } from "../workspace/resolve-path.ts";
import { workspaceOf } from "../workspace/workspace.ts";
import { diff } from "./diff.ts";
import { type Scan, scan } from "./scan.ts";
import { Store } from "./store.ts";

export interface CallRef {
  sessionId: string;
  callId: string;
}

/** A scan. That of a running call is on disk, so that another worker can finish the record. */
export interface ScanNote {
  tree: string;
  only?: string[];
}

const latestNote = "latest";
/** Stands for all that a call did when the workspace could not be scanned, so that a rewind says so. */
const unknownChanges: FileChange[] = [[".", "unseen", "unseen"]];

async function open(backend: Backend, sessionId: string) {
  const workspace = await patiently(() => workspaceOf(backend, sessionId));
  return { workspace, store: new Store(backend.home, workspace.id), config: backend.config.current.checkpoints };
}

async function look(place: Scan, only: string[] | undefined): Promise<ScanNote> {
  if (only) return { tree: await scan({ ...place, only }), only };
  const latest = place.store.getNote<ScanNote>(latestNote)?.tree;
  const tree = await scan(place, latest);
  if (tree !== latest) place.store.setNote(latestNote, { tree });
  return { tree };
}

async function finish({ db }: Backend, place: Scan, call: CallRef, before: ScanNote | undefined): Promise<void> {
  const changes = await (before &&
    look(place, before.only)
      .then(({ tree }) => [...diff(place.store, before.tree, tree)])
      .catch(warn(call)));
  if (changes?.length !== 0) {
    await patiently(() => recordCallChanges(db.sql, call.callId, Boolean(before?.only), changes ?? unknownChanges));
  }
  place.store.dropNote(call.callId);
}

const warn =
  (call: CallRef) =>
  (err: unknown): undefined => {
    log.warn({ ...call, err }, "no checkpoint of this call");
  };

/** Runs `work`, which changes the file at `path` or, without one, any file. A failed checkpoint does not stop it. */
export async function recordChanges<T>(
  backend: Backend,
  call: CallRef,
  path: string | undefined,
  work: () => Promise<T>,
) {
  const place = await open(backend, call.sessionId);
  const { workspace, store } = place;
  const only = path && pathBytes(relative(workspace.root, resolvePath(workspace, path, "write"))).split("/");
  const begin = async () => {
    const note = await look(place, only ? only.filter(Boolean) : undefined);
    store.setNote(call.callId, note);
    return note;
  };
  // A call that runs again after a crash keeps its first look.
  const before = store.getNote<ScanNote>(call.callId) ?? (await begin().catch(warn(call)));
  try {
    return await work();
  } finally {
    await finish(backend, place, call, before).catch(warn(call));
  }
}

/** Finishes the record of a call whose worker died. */
export async function recordCutOff(backend: Backend, call: CallRef): Promise<void> {
  await open(backend, call.sessionId)
    .then((place) => {
      const before = place.store.getNote<ScanNote>(call.callId);
      return before && finish(backend, place, call, before);
    })
    .catch(warn(call));
}

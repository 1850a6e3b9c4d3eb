import type { TurnRef } from "../../schema/workflow.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import type { Db } from "../postgres/db.ts";
import { eventsTopic } from "../postgres/wakeups.ts";
import { coalesce } from "../repeat.ts";

type DeltaType = "text.delta" | "reasoning.delta";

export interface StepClaim extends TurnRef {
  /** The value of `sessions.writer` while this attempt's claim is current. */
  writer: string;
}

interface Delta extends StepClaim {
  /** Counts from 1 within the attempt. */
  number: number;
  type: DeltaType;
  text: string;
}

export interface StepWriter {
  write(type: DeltaType, text: string): void;
  /** Stops writing, and gives the queries that commit what is left. They are safe to run more than once. */
  close(): (sql: Sql) => Query[];
}

interface Queue {
  deltas: Delta[];
  /** The highest number that was sent. Such a delta may have committed, so its text is final. */
  sent: number;
  onFenced(): void;
}

const minGapMs = 30;
const maxGapMs = 250;

const append = (sql: Sql, deltas: Delta[]) =>
  sql<{ sessionId: string; writer: string | null }[]>`select * from append_deltas(${json(sql, deltas)})`;

/** Commits the deltas of all of a process's streams together. A step's first delta goes at once. */
export function createDeltaWriter({ sql, wakeups }: Db): (claim: StepClaim, onFenced: () => void) => StepWriter {
  const queues = new Set<Queue>();
  /** Those whose first reasoning or first text has just come. They do not wait for the gap to end. */
  const beginning = new Set<Queue>();
  let gap: NodeJS.Timeout | undefined;

  const flush = coalesce(async () => {
    const isForAll = !gap;
    const due = [...(isForAll ? queues : beginning.intersection(queues))];
    beginning.clear();
    const batch = due.flatMap((queue) => (queue.deltas[0] ? [{ queue, delta: queue.deltas[0] }] : []));
    if (batch.length === 0) return;
    for (const { queue, delta } of batch) queue.sent = delta.number;
    const started = performance.now();
    // After a failure everything stays queued, and so does the delta of a session that was locked.
    const deltas = batch.map(({ delta }) => delta);
    const locked = await append(sql, deltas).catch(() => []);
    const writers = new Map(locked.map(({ sessionId, writer }) => [sessionId, writer]));
    for (const { queue, delta } of batch) {
      if (!writers.has(delta.sessionId)) continue;
      if (writers.get(delta.sessionId) === delta.writer) {
        queue.deltas.shift();
        wakeups.publish(eventsTopic(delta.sessionId));
      } else if (queues.delete(queue)) queue.onFenced();
    }
    // The more streams there are and the busier the database, the more text each row carries.
    const gapMs = Math.min(Math.max(minGapMs, batch.length / 2, 3 * (performance.now() - started)), maxGapMs);
    if (isForAll) gap = setTimeout(endGap, gapMs);
  });

  function endGap(): void {
    gap = undefined;
    flush();
  }

  return (claim, onFenced) => {
    const queue: Queue = { deltas: [], sent: 0, onFenced };
    let count = 0;
    let hasText = false;
    queues.add(queue);
    return {
      write(type, text) {
        if (text === "") return;
        const last = queue.deltas.at(-1);
        if (last?.type === type && last.number > queue.sent) last.text += text;
        else queue.deltas.push({ ...claim, number: ++count, type, text });
        if (!hasText && (type === "text.delta" || queue.sent === 0)) beginning.add(queue);
        hasText ||= type === "text.delta";
        if (!gap || beginning.size > 0) flush();
      },
      close() {
        queues.delete(queue);
        const left = [...queue.deltas];
        return (tx) => left.map((delta) => append(tx, [delta]));
      },
    };
  };
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { userTexts } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { longSession, longSessionConfig } from "./long-session.ts";
import { isSummaryRequest, sentText } from "./support.ts";

test("1,000 turns never overflow 16,000 tokens, and recall brings back what the summaries dropped", async () => {
  await using perdure = await startPerdure({ config: longSessionConfig });
  const { requests, open, say } = await longSession(perdure);
  const session = await open();
  for (let number = 1; number < 1000; number++) {
    const turn = await (number === 3 ? session.ask("My locker number is 4417-Q.") : say(session, number));
    assert.equal(turn.status, "completed");
  }
  assert.doesNotMatch(sentText(requests.at(-1)), /4417-Q/);
  await session.ask("Which locker is mine?");

  assert.match(userTexts(requests.at(-1)).at(-1), /Recalled from memory.*4417-Q.*Which locker is mine\?$/s);
  assert.equal((await perdure.sql`select from model_requests where reason is not null`).length, 0);
  assert.equal(requests.filter((request) => !isSummaryRequest(request)).length, 1000);
  const [{ read }] = await perdure.sql`
    select count(*)::int as read from sessions s, conversation(s.head_id, null) where s.id = ${session.id}`;
  assert.ok(read < 200);
  // A query that takes a session's whole index, and not the one of its open rows, reads millions.
  const [{ rows }] = await perdure.sql`
    select sum(idx_tup_read)::int as rows from pg_stat_user_indexes where relname in ('messages', 'turns')`;
  assert.ok(rows < 600_000, `${rows} rows were read`);
});

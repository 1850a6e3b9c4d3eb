// What a release's recording and the tests that open it have in common.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { programFolder } from "../../infra/embedded/programs.ts";

export const releases = join(import.meta.dirname, "releases");

export const config = {
  agents: { poet: { model: "chat/plain" } },
  routing: { priority: ["chat/plain"], fallbacks: [] },
};

/** Moves every time in a database forward, so that no wait has run out since it was recorded. */
export const asIfJustRecorded = (recordedAt) => `
  set session_replication_role = replica;
  select format('update public.%I set %I = %2$I + (now() - %L)', table_name, column_name, '${recordedAt}'::timestamptz)
  from information_schema.columns join pg_tables on tablename = table_name and schemaname = table_schema
  where table_schema = 'public' and data_type = 'timestamp with time zone' and is_generated = 'NEVER' \\gexec
`;

export const postgresTool = (name, args, input) =>
  execFileSync(join(programFolder("postgres"), name), args, { input, env: {}, maxBuffer: Infinity });

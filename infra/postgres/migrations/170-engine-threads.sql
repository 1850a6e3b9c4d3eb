-- A Claude session or Codex thread, as its engine wrote it at the end of the session's last turn.
-- It is used only while `digest` matches the first `messages` of the conversation, so writes need no fence.
create table engine_threads (
  session_id uuid primary key references sessions on delete cascade,
  messages int not null,
  digest text not null,
  content text not null
);

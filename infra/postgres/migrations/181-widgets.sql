-- A user's dashboard. A widget that is only shown in a chat is its tool call's input, and has no row.
create table widgets (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null,
  session_id uuid references sessions on delete set null,
  -- A hash of what was pinned, until that is changed. Pinning it again adds nothing.
  origin text,
  title text not null,
  view json not null,
  source text,
  refresh_turn_id uuid,
  updated_at timestamptz not null default now(),
  unique (user_id, origin)
);
create index on widgets (user_id, ordinal);
create index on widgets (session_id) where session_id is not null;

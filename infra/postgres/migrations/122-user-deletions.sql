-- A user who is being deleted. The row goes last, together with the user's own.
create table user_deletions (
  id text primary key,
  ordinal bigint not null default nextval('ordinals'),
  check_at timestamptz not null default now(),
  created_at timestamptz not null default now()
);

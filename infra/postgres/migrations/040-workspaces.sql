-- The files are in the data folder, or in `folder` when an admin has bound one.
create table workspaces (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null references users on delete cascade,
  name text not null,
  folder text,
  created_at timestamptz not null default now()
);
create index on workspaces (user_id, ordinal);

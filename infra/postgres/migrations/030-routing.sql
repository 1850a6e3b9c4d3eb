-- Adaptive routing's advice for a turn. Its outcome is in the turn's row and its model requests.
create table route_decisions (
  turn_id uuid primary key references turns on delete cascade,
  ordinal bigint not null default nextval('ordinals'),
  mode text not null,
  needs jsonb not null,
  candidates jsonb not null,
  baseline text not null,
  advised text not null,
  advised_profile text,
  created_at timestamptz not null default now()
);
create index on route_decisions (ordinal);
create index on route_decisions (created_at);

-- What each member of a mixture wrote for a turn, or why it wrote nothing.
create table drafts (
  turn_id uuid not null references turns on delete cascade,
  member int not null,
  model text not null,
  text text,
  reason text,
  primary key (turn_id, member)
);

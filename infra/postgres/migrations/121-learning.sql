-- The ledger. Only its active rows are in `context_items`, under the same id.
create table learnings (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  -- In a room, the member who said it.
  user_id text not null references users on delete cascade,
  room_id uuid references sessions on delete cascade,
  place text not null generated always as (coalesce('room ' || room_id::text, 'user ' || user_id)) stored,
  -- The one session that a note holds in.
  session_id uuid references sessions on delete cascade,
  kind text not null,
  text text not null,
  -- The same for texts that differ only in case and spacing.
  key text not null,
  status text not null default 'pending',
  reason text,
  -- Set once a person has written or reviewed it.
  decided_by text,
  curated boolean not null default false,
  replaces uuid references learnings on delete set null,
  superseded_by uuid references learnings on delete set null,
  superseded_at timestamptz,
  valid_from timestamptz not null,
  expires_at timestamptz,
  claim json,
  subject_key text,
  predicate_key text,
  -- Null when the object is a value and no entity.
  object_key text,
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now()
);
create index on learnings (user_id, ordinal);
create index on learnings (place, ordinal);
create index on learnings (place, key);
create index on learnings (place, subject_key, predicate_key) where subject_key is not null;
create index on learnings (place, object_key) where object_key is not null;
create index on learnings (place, ordinal) where status = 'active' and not curated;
create index on learnings (room_id) where room_id is not null;
create index on learnings (session_id) where session_id is not null;
create index on learnings (replaces) where replaces is not null;
create index on learnings (superseded_by) where superseded_by is not null;
create index on learnings (expires_at) where kind = 'note';

create table evidence (
  learning_id uuid not null references learnings on delete cascade,
  -- Who spoke, or whose turn it was.
  user_id text not null,
  session_id uuid not null references sessions on delete cascade,
  turn_id uuid not null,
  -- Null when no person's message holds the quote.
  message_id uuid,
  quote text not null,
  created_at timestamptz not null default now(),
  primary key (learning_id, turn_id)
);
create index on evidence (turn_id);
create index on evidence (session_id);

-- Turns that nothing is learned from again. A fork's copies of the messages keep the turn's id.
create table forgotten_turns (
  turn_id uuid primary key,
  user_id text not null references users on delete cascade
);

create table learning_audit (
  ordinal bigint primary key default nextval('ordinals'),
  learning_id uuid not null references learnings on delete cascade,
  action text not null,
  -- The person who acted, if one did.
  user_id text,
  turn_id uuid,
  reason text,
  created_at timestamptz not null default now()
);
create index on learning_audit (learning_id, ordinal);
create unique index on learning_audit (learning_id, turn_id, action) where turn_id is not null;

-- Records that a model was given these items, once a turn. Ids of other sources are passed over.
create function audit_uses(p_turn uuid, p_ids uuid[], p_action text) returns void language sql as $$
  insert into learning_audit (learning_id, action, turn_id)
  select id, p_action, p_turn from (select id from learnings where id = any (p_ids) for key share skip locked) used
  on conflict do nothing
$$;

-- An entity exists while an accepted claim names it.
create table entities (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null references users on delete cascade,
  room_id uuid references sessions on delete cascade,
  place text not null generated always as (coalesce('room ' || room_id::text, 'user ' || user_id)) stored,
  key text not null,
  name text not null,
  type text,
  created_at timestamptz not null default now(),
  unique (place, key)
);
create index on entities (place, ordinal);
create index on entities (user_id, ordinal);
create index on entities (room_id) where room_id is not null;

create table wiki_pages (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  -- In a room, its owner.
  user_id text not null references users on delete cascade,
  room_id uuid references sessions on delete cascade,
  place text not null generated always as (coalesce('room ' || room_id::text, 'user ' || user_id)) stored,
  slug text not null,
  title text not null,
  body text not null,
  revision int not null default 1,
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now(),
  unique (place, slug)
);
create index on wiki_pages (place, ordinal);
create index on wiki_pages (user_id);
create index on wiki_pages (room_id) where room_id is not null;

create table wiki_revisions (
  page_id uuid not null references wiki_pages on delete cascade,
  revision int not null,
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null,
  -- Set when an agent wrote it for that user.
  turn_id uuid,
  title text not null,
  body text not null,
  created_at timestamptz not null default now(),
  primary key (page_id, revision)
);

create table check_ins (
  user_id text primary key references users on delete cascade,
  automation_id uuid not null references automations on delete cascade
);

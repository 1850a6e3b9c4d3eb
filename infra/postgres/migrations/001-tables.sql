-- One sequence orders rows across tables, and is the cursor of every list.
create sequence ordinals;

create table users (
  id text primary key,
  ordinal bigint not null default nextval('ordinals') unique,
  created_at timestamptz not null default now()
);

create table api_keys (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null references users on delete cascade,
  name text,
  hash bytea not null unique,
  created_at timestamptz not null default now(),
  revoked_at timestamptz
);

create table idempotency_keys (
  user_id text not null references users on delete cascade,
  key text not null,
  fingerprint bytea not null,
  answer bytea,
  created_at timestamptz not null default now(),
  primary key (user_id, key)
);
create index on idempotency_keys (created_at);

-- JSON that is replayed to a model has the type json, which keeps its text. jsonb would reorder the keys.
create table sessions (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  user_id text not null references users on delete cascade,
  agent text not null,
  model text,
  runtime text,
  -- A public page or channel has written to it, so no subscription serves it.
  is_public boolean not null default false,
  title text,
  -- Shown while nobody has set a title.
  auto_title text,
  -- False turns recall and learning off, here for the session and in `turns` for one turn.
  memory boolean not null default true,
  locale text not null default 'en',
  permission_mode text not null,
  reviewer text not null default 'user',
  plan_mode boolean not null default false,
  profile text,
  set_by_admin json not null default '{}',
  -- Decisions to give again, by the `remembers` of their approval.
  remembered jsonb not null default '{}',
  context json not null,
  workspace_id uuid not null,
  -- Set on a task's session.
  parent_id uuid references sessions on delete cascade,
  -- The invited agents. Set on a room, and on nothing else.
  specialists text[],
  head_id uuid,
  -- Goes up when a message that a worker may have cached gets a summary or loses a note.
  revision int not null default 0,
  last_event bigint not null default 0,
  pruned_event bigint not null default 0,
  -- The fence of the step that is generating, and how many deltas it has written. They are on this row
  -- so that one statement can lock, check and write for many sessions.
  writer text,
  written int not null default 0,
  -- Renewed when a turn is queued, and by no step: a change to an indexed column writes to every index.
  -- Null on the session of an automation's single run, until it gets another turn.
  recency bigint default nextval('ordinals'),
  active_at timestamptz not null default now(),
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now()
) with (fillfactor = 70);
create index on sessions (workspace_id);
create index on sessions (active_at);
create index on sessions (user_id, ordinal);
create index on sessions (user_id, recency) where parent_id is null;
create index on sessions (parent_id) where parent_id is not null;

create table session_members (
  session_id uuid not null references sessions on delete cascade,
  user_id text not null references users on delete cascade,
  primary key (session_id, user_id)
);
create index on session_members (user_id);

create table turns (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  session_id uuid not null references sessions on delete cascade,
  user_id text not null,
  agent text not null,
  model text,
  runtime text,
  status text not null default 'queued',
  active boolean not null generated always as (status in ('running', 'waiting')) stored,
  -- Interrupts and late steers go ahead of the queue.
  urgent boolean not null default false,
  resumes uuid,
  -- Set on a task's turn and on a callback turn. The turns under one root share its budget.
  batch_id uuid,
  root_id uuid,
  output_schema json,
  -- What a protocol's request asks of the turn, over its agent's settings.
  options json,
  memory boolean not null default true,
  -- What adaptive routing picked, where nobody had chosen.
  routed_model text,
  routed_profile text,
  waiting_for text,
  until timestamptz,
  wait_message text,
  error json,
  usage jsonb,
  cancel_requested_at timestamptz,
  -- When the reconciler next compares this row with its workflow, and whether it must then signal.
  check_at timestamptz,
  needs_signal boolean not null default false,
  created_at timestamptz not null default now(),
  started_at timestamptz,
  ended_at timestamptz
);
create index on turns (session_id, ordinal);
create index on turns (user_id, ordinal);
create index on turns (status, ordinal);
-- Until a table has statistics, its indexes cost the same and the planner takes the newest. So the narrow ones come last.
create unique index one_active_turn on turns (session_id) where active;
create index on turns (session_id) where status = 'queued';
create index on turns (batch_id) where batch_id is not null;
create index on turns (root_id) where root_id is not null;
create index on turns (check_at) where check_at is not null;

-- A message is pending until it gets its parent and depth. After that its parts never change.
create table messages (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  session_id uuid not null references sessions on delete cascade,
  turn_id uuid,
  role text not null,
  author text,
  from_specialist boolean not null default false,
  model text,
  parts json not null,
  client_tools json,
  -- What the model was told ahead of the message, and a summary of the chain up to and including it.
  notes json,
  summary json,
  steer boolean not null default false,
  pending boolean not null default true,
  parent_id uuid,
  depth int,
  created_at timestamptz not null default now()
);
create index on messages (session_id, depth);
create index on messages (session_id, ordinal);
create index on messages (turn_id) where client_tools is not null;
create index on messages (session_id, ordinal) where pending;

create table steps (
  turn_id uuid not null references turns on delete cascade,
  step int not null,
  claim bigint not null,
  -- The step's deltas are among the events after this one.
  after_event bigint not null,
  -- Null until the step has finished.
  text text,
  primary key (turn_id, step)
);

create table tool_calls (
  id text primary key,
  ordinal bigint not null default nextval('ordinals'),
  session_id uuid not null references sessions on delete cascade,
  turn_id uuid not null,
  user_id text not null,
  step int not null,
  name text not null,
  input json not null,
  fingerprint text not null,
  risk text not null,
  idempotent boolean not null,
  status text not null default 'pending',
  claim bigint not null default 0,
  runs int not null default 0,
  output text,
  blob_id uuid,
  created_at timestamptz not null default now(),
  started_at timestamptz,
  finished_at timestamptz
);
create index on tool_calls (turn_id, step);
create index on tool_calls (session_id, fingerprint);
create index on tool_calls (session_id) where status = 'unknown';
create index on tool_calls (status, ordinal);

create table approvals (
  id uuid primary key default gen_random_uuid(),
  ordinal bigint not null default nextval('ordinals'),
  session_id uuid not null references sessions on delete cascade,
  turn_id uuid not null,
  user_id text not null,
  call_id text not null,
  name text not null,
  input json not null,
  kind text not null,
  approver text not null,
  cause text,
  detail text,
  remembers text,
  input_schema json,
  -- Signs the approval's token.
  secret uuid not null default gen_random_uuid(),
  status text not null default 'pending',
  decided_by text,
  edited_input json,
  reason text,
  created_at timestamptz not null default now(),
  expires_at timestamptz not null
);
create unique index on approvals (call_id, kind, approver);
create index on approvals (session_id, ordinal);
create index on approvals (turn_id);
create index on approvals (status, ordinal);

create table blobs (
  id uuid primary key,
  ordinal bigint not null default nextval('ordinals'),
  session_id uuid not null references sessions on delete cascade,
  media_type text not null,
  data bytea not null
);
create index on blobs (session_id, ordinal);

create table events (
  session_id uuid not null references sessions on delete cascade,
  sequence bigint not null,
  turn_id uuid,
  type text not null,
  data json not null,
  created_at timestamptz not null default now(),
  primary key (session_id, sequence)
);
create index on events (created_at) where type = 'turn.ended';

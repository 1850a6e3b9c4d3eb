create table access_tokens (
  hash bytea primary key,
  user_id text not null references users on delete cascade,
  -- The user key that issued it. Null for the admin key.
  key_id uuid references api_keys on delete cascade,
  agent text not null,
  tool_data boolean not null,
  approve boolean not null,
  expires_at timestamptz not null
);
create index on access_tokens (user_id);
create index on access_tokens (key_id) where key_id is not null;
create index on access_tokens (expires_at);

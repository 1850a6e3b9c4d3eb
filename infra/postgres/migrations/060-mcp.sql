-- What a worker last saw of each MCP server. The API reads the status here, and a new worker the tools.
create table mcp_servers (
  name text primary key,
  -- Of the server's config. A row with another one is about an earlier server of this name.
  fingerprint text not null,
  status text not null,
  error text,
  protocol_version text,
  listing json not null,
  checked_at timestamptz not null default now()
);

create table upkeep (
  id uuid primary key references sessions on delete cascade,
  -- The turns that ended up to here have been dealt with.
  through timestamptz not null default '-infinity',
  -- Shows a workflow that a turn has ended while it worked.
  ended_turns int not null default 1,
  summary text,
  titled boolean not null default false,
  -- In a row.
  failures int not null default 0,
  -- The row is due `learning.pause` after this. Null when nothing waits.
  quiet_from timestamptz default now(),
  waiting_from timestamptz default now()
);
create index on upkeep (quiet_from) where quiet_from is not null;

-- Leaves out tasks, callbacks and automations' runs, in which no person speaks.
create function wants_upkeep(t turns) returns boolean language plpgsql stable as $$
begin
  return t.memory and t.batch_id is null and (select memory from sessions where id = t.session_id)
    and not exists (select from automation_runs where turn_id = t.id);
end $$;

-- Each turn puts the upkeep off, but for no more than an hour.
create function mark_upkeep(t turns) returns void language plpgsql as $$
begin
  if not wants_upkeep(t) then return; end if;
  insert into upkeep as u (id) values (t.session_id) on conflict (id) do update
  set ended_turns = u.ended_turns + 1, waiting_from = coalesce(u.waiting_from, now()),
    quiet_from = least(now(), u.waiting_from + interval '1 hour');
end $$;

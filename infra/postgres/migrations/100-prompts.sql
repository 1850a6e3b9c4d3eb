-- The chain from p_head back to the nearest summary, and the input that this pins. Only the summary's own row has it.
-- The walk stops short at p_known. With p_as_sent, the one summary that counts is that on p_summary.
-- With p_brief, the walk also stops at the start of the latest turn that has notes, if that ran in the minimal mode.
create function conversation(p_head uuid, p_known uuid, p_as_sent boolean default false, p_summary uuid default null,
  p_brief boolean default false)
returns setof messages language plpgsql stable as $$
declare
  m messages;
  v_pinned json;
  v_minimal uuid;
begin
  while p_head is not null and p_head is distinct from p_known loop
    select * into m from messages where id = p_head;
    exit when v_minimal is not null and m.turn_id is distinct from v_minimal;
    if p_brief and m.notes is not null then
      p_brief := false;
      if m.notes -> 'minimal' is not null then v_minimal := m.turn_id; end if;
    end if;
    if p_as_sent and m.id is distinct from p_summary then m.summary := null; end if;
    return next m;
    if m.summary is not null then
      v_pinned := m.summary -> 'pinned';
      for m in
        select * from messages where session_id = m.session_id and turn_id is not distinct from (v_pinned ->> 'turnId')::uuid
          and depth = any (array(select json_array_elements_text(v_pinned -> 'depths')::int))
      loop
        m.summary := null;
        return next m;
      end loop;
      return;
    end if;
    p_head := m.parent_id;
  end loop;
end $$;

create function recalled_ids(p_notes json) returns text[] language plpgsql immutable strict as $$
begin
  return (select array_agg(id #>> '{}') from jsonb_path_query(p_notes::jsonb, '$.*[*].id') id);
end $$;
create index on messages using gin (recalled_ids(notes)) with (fastupdate = off) where recalled_ids(notes) is not null;

-- What many requests have in common, once: a system prompt for its session, and a list of tools for its user.
create table prompt_pieces (
  hash text primary key,
  user_id text not null references users on delete cascade,
  session_id uuid references sessions on delete cascade,
  content json not null
);
create index on prompt_pieces (user_id);
create index on prompt_pieces (session_id) where session_id is not null;

-- Keeps what it takes to compile a request again, and the notes that went ahead of its last message.
create function record_prompt(p_request uuid, p_layers json, p_recipe json, p_system text, p_tools text, p_notes json)
returns void language plpgsql as $$
declare
  v_user text;
  v_session uuid;
begin
  update model_requests set layers = p_layers, recipe = p_recipe where id = p_request and session_id is not null
  returning user_id, session_id into v_user, v_session;
  if not found then return; end if;
  if p_notes is not null then
    update messages set notes = p_notes where id = (p_recipe ->> 'headId')::uuid and notes is null;
    if (p_layers ->> 'learning')::int > 0 then
      perform audit_uses((select turn_id from model_requests where id = p_request),
        array(select (item ->> 'id')::uuid from json_array_elements(p_notes -> 'learning') item), 'used_in_prompt');
    end if;
  end if;
  insert into prompt_pieces
  select hash, v_user, session_id, content::json
  from (values (p_recipe ->> 'system', v_session, p_system), (p_recipe ->> 'tools', null, p_tools)) p (hash, session_id, content)
  where not exists (select from prompt_pieces where hash = p.hash)
  on conflict do nothing;
end $$;

-- The notes that a compaction flushed are in force while the messages that they came from are in the conversation.
create function hide_rewound_notes() returns trigger language plpgsql as $$
begin
  update context_items set active = not active
  where session_id = new.session_id and source = 'memory' and message_id is not null
    and active <> (message_id in (select id from chain(new.session_id)));
  return null;
end $$;
create trigger hide_notes after insert or update on rewinds for each row execute function hide_rewound_notes();

-- A fork gets its own copy of them.
create function copy_flushed_notes(p_session uuid, p_fork uuid) returns void language plpgsql as $$
begin
  insert into context_items (id, shelf, source, user_id, room_id, session_id, message_id, text, metadata, terms, active, occurred_at)
  select copy_id(p_fork, i.id), 'user ' || user_id, source, user_id, null, p_fork, m.id, text, metadata, terms, true, occurred_at
  from context_items i join messages m on m.id = copy_id(p_fork, i.message_id)
  where i.session_id = p_session and source = 'memory' and room_id is null order by i.ordinal;
end $$;

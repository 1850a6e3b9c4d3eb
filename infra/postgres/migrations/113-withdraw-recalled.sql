-- A deleted item's text leaves the notes that hold it. This waits for no lock: the session's next turn checks its
-- notes anyway, which also covers what a worker has cached.
create function withdraw_recalled() returns trigger language plpgsql set enable_seqscan = off set jit = off as $$
declare
  m record;
  v_others jsonpath := '$[*] ? (@.id != $id)';
begin
  for m in
    select holder.id, jsonb_build_object('id', r.id) as item from removed r, lateral (
      select id from messages where recalled_ids(notes) @> array[r.id::text] for no key update skip locked) holder
    where r.source in ('memory', 'learning', 'history')
  loop
    update messages set notes = json_build_object('context', notes -> 'context',
      'recall', jsonb_path_query_array((notes -> 'recall')::jsonb, v_others, m.item),
      'learning', jsonb_path_query_array((notes -> 'learning')::jsonb, v_others, m.item))
    where id = m.id;
  end loop;
  return null;
end $$;
create trigger withdraw_recalled after delete on context_items referencing old table as removed
for each statement execute function withdraw_recalled();

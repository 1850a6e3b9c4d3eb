import { MessageCircle, SearchX } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { titleOf } from "../chat/session-menu.tsx";
import { useGet } from "../data/queries.ts";
import { Dialog } from "../ui/dialog.tsx";
import { useSettled } from "../ui/search-field.tsx";
import { Empty, Failure, Loading } from "../ui/states.tsx";

/** Chats whose title has the words, then those whose messages match. */
function useHits(typed: string) {
  const q = useSettled(typed);
  const sessions = useGet("/v1/sessions", { query: { q, limit: 10, order: "active" } });
  const passages = useGet("/v1/history/search", { query: { q, limit: 20 } }, { enabled: q !== "" });
  const titled = (sessions.data?.items ?? []).map(({ id, title }) => ({ sessionId: id, title, text: "" }));
  const hits = new Map([...titled, ...(passages.data?.items ?? [])].map((hit) => [hit.sessionId, hit]));
  const searching = q !== typed || sessions.isLoading || passages.isLoading;
  // What the earlier words found would be opened by an early Enter.
  return { hits: q === typed ? [...hits.values()] : [], searching, error: sessions.error ?? passages.error };
}

/** The part of a passage that has the first word looked for. */
function excerpt(text: string, typed: string): string {
  const at = text.toLowerCase().indexOf(typed.toLowerCase().split(" ")[0]!);
  return at > 40 ? `…${text.slice(at - 25, at + 200)}` : text.slice(0, 200);
}

export function Search({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState(0);
  const { hits, searching, error } = useHits(typed);
  useEffect(() => document.querySelector(`#hit-${chosen}`)?.scrollIntoView({ block: "nearest" }), [chosen]);
  function onKey(event: KeyboardEvent) {
    const hit = hits[chosen];
    if (!hit || event.isComposing || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key !== "Enter")
      return setChosen((chosen + (event.key === "ArrowUp" ? hits.length - 1 : 1)) % hits.length);
    onClose();
    navigate(`/chat/${hit.sessionId}`);
  }
  return (
    <Dialog title="Search your chats" wide onClose={onClose}>
      <input
        role="combobox"
        aria-label="Search"
        aria-expanded={hits.length > 0}
        aria-controls="hits"
        aria-activedescendant={hits[chosen] && `hit-${chosen}`}
        placeholder="A title, or something that was said"
        maxLength={500}
        onInput={({ currentTarget }) => (setTyped(currentTarget.value.trim()), setChosen(0))}
        onKeyDown={onKey}
      />
      {error && <Failure error={error} />}
      {hits.length > 0 ? (
        <div id="hits" class="results" role="listbox" aria-label="Chats">
          {hits.map((hit, index) => (
            <Link
              key={hit.sessionId}
              id={`hit-${index}`}
              href={`/chat/${hit.sessionId}`}
              role="option"
              aria-selected={index === chosen}
              onClick={onClose}
            >
              <MessageCircle />
              <span class="grow">
                <span class="clip">{titleOf(hit)}</span>
                <small class="clip">{excerpt(hit.text, typed)}</small>
              </span>
            </Link>
          ))}
        </div>
      ) : searching ? (
        <Loading />
      ) : (
        !error && <Empty icon={SearchX} title="No chat matches" />
      )}
    </Dialog>
  );
}

import { ArrowDown, MessageCircle } from "lucide-preact";
import { Fragment } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useAction, useGet } from "../data/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Empty } from "../ui/states.tsx";
import { BatchCard } from "./batch-card.tsx";
import { useConversation } from "./conversation.ts";
import { ExchangeView } from "./exchange.tsx";
import { Live } from "./live.tsx";
import { exchangesOf } from "./timeline.ts";

/** Follows the end of the chat as it grows, until the user scrolls up. */
function useStickToEnd() {
  const scroller = useRef<HTMLDivElement>(null);
  const stuck = useRef(true);
  const [away, setAway] = useState(false);
  const toEnd = () => ((stuck.current = true), scroller.current!.scrollTo({ top: scroller.current!.scrollHeight }));
  useLayoutEffect(() => {
    const box = scroller.current!;
    let top = 0;
    const atEnd = () => box.scrollHeight - box.scrollTop - box.clientHeight < 24;
    box.addEventListener("scroll", () => {
      stuck.current = atEnd() || (stuck.current && box.scrollTop >= top);
      top = box.scrollTop;
      setAway(!stuck.current);
    });
    // What the user unfolds should stay where it is.
    box.addEventListener("click", ({ target }) => {
      if ((target as Element).closest(".fold > button")) stuck.current = box.scrollHeight <= box.clientHeight;
    });
    const sizes = new ResizeObserver(() => (stuck.current ? toEnd() : setAway(!atEnd())));
    for (const element of [box, box.firstElementChild!]) sizes.observe(element);
    return () => sizes.disconnect();
  }, []);
  return { scroller, away, toEnd };
}

function Earlier() {
  const { readOlder } = useConversation();
  const place = useRef<HTMLDivElement>(null);
  const { run, busy } = useAction(async () => {
    // A browser keeps the reader's place as content is added above it, except at the very top.
    const box = place.current!.closest(".scroller")!;
    box.scrollTop ||= 1;
    await readOlder();
  });
  useEffect(() => {
    const watcher = new IntersectionObserver(([entry]) => entry?.isIntersecting && run());
    watcher.observe(place.current!);
    return () => watcher.disconnect();
  }, []);
  return (
    <div ref={place} class="earlier">
      <Button kind="quiet" class="more" busy={busy} onClick={() => run()}>
        Show earlier messages
      </Button>
    </div>
  );
}

export function Thread() {
  const { id, transcript, active } = useConversation();
  const { items, pending, turns, nextCursor } = transcript.value!;
  const { scroller, away, toEnd } = useStickToEnd();
  const batches = useGet("/v1/batches", { query: { sessionId: id } }).data?.items.toReversed() ?? [];
  const turnsById = new Map(turns.map((turn) => [turn.id, turn]));
  const activeId = active.value?.id;
  const shown = [...items, ...pending.filter(({ turnId }) => turnId === activeId)];
  const exchanges = exchangesOf(
    shown.filter(({ pending: waits }) => !waits || !items.some(({ turnId }) => turnId === activeId)),
  );
  const steers = shown.slice(exchanges.reduce((sum, { messages }) => sum + messages.length, 0));
  const lastSent = shown.findLast(({ role }) => role === "user")?.id;
  useLayoutEffect(toEnd, [lastSent]);

  /** A batch follows the turn that started it or, if a program did, what was said last before it. */
  const homeOf = ({ turnId, createdAt }: (typeof batches)[number]) =>
    exchanges.findLast((each) => (turnId ? each.turnId === turnId : each.messages[0]!.createdAt <= createdAt)) ??
    (turnId || nextCursor ? "out of view" : "start");
  const homes = Map.groupBy(batches, homeOf);
  const cards = (home: ReturnType<typeof homeOf>) =>
    homes.get(home)?.map((batch) => <BatchCard key={batch.id} batch={batch} />);

  return (
    <div class="thread-frame">
      <div class="scroller" ref={scroller} tabIndex={0} role="region" aria-label="Conversation">
        <div class="thread">
          {nextCursor && <Earlier />}
          {cards("start")}
          {shown.length + batches.length === 0 && !activeId && <Empty icon={MessageCircle} title="No messages yet" />}
          {exchanges.map((exchange) => (
            <Fragment key={exchange.messages[0]!.id}>
              <ExchangeView
                {...exchange}
                last={exchange === exchanges.at(-1) && !activeId}
                turn={turnsById.get(exchange.turnId ?? "")}
              />
              {cards(exchange)}
            </Fragment>
          ))}
          <Live steers={steers} />
        </div>
      </div>
      {away && (
        <IconButton class="to-end" kind="plain" label="Go to the latest message" icon={ArrowDown} onClick={toEnd} />
      )}
    </div>
  );
}

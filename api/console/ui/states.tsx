// The empty, loading, error and lost-connection states that every page shares.
import { CircleAlert, type LucideIcon, RotateCw } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { connected } from "../data/api.ts";
import { Button, Spinner } from "./button.tsx";

export const Empty = (props: { icon: LucideIcon; title: string; children?: ComponentChildren }) => (
  <div class="state">
    <span class="state-icon">
      <props.icon />
    </span>
    <h2>{props.title}</h2>
    {props.children}
  </div>
);

export const Loading = () => (
  <div class="skeleton" role="status" aria-label="Loading">
    <i />
    <i />
    <i />
  </div>
);

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }) {
  const missing = "status" in error && error.status === 404;
  return (
    <div role="alert">
      <Empty icon={CircleAlert} title={missing ? "Not found" : "This did not load"}>
        <p>{error.message}</p>
        {retry && !missing && (
          <Button icon={RotateCw} onClick={() => retry()}>
            Try again
          </Button>
        )}
      </Empty>
    </div>
  );
}

interface Query<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** A query's data once it is there. What has been shown stays when a later read fails. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ComponentChildren }) {
  if (query.data !== undefined) return <>{children(query.data)}</>;
  return query.error ? <Failure error={query.error} retry={() => query.refetch()} /> : <Loading />;
}

interface ListedProps<Item> {
  query: Query<Item[]> & { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage(): unknown };
  empty: ComponentChildren;
  children: (items: Item[]) => ComponentChildren;
}

/** The same for `useList`, with an empty state and a button for the next page. */
export const Listed = <Item,>({ query, empty, children: show }: ListedProps<Item>) => (
  <Loaded query={query}>
    {(items) => (
      <>
        {items.length === 0 ? empty : show(items)}
        {query.hasNextPage && (
          <Button kind="quiet" class="more" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
            Show more
          </Button>
        )}
      </>
    )}
  </Loaded>
);

export const Connection = () => (
  <div role="status">
    {!connected.value && (
      <p class="connection">
        <Spinner /> Connection lost. Reconnecting…
      </p>
    )}
  </div>
);

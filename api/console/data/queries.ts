import {
  type Query,
  QueryClient,
  useInfiniteQuery,
  useIsMutating,
  useMutation,
  useQuery,
} from "@tanstack/preact-query";
import type { AnswerOf, ItemOf, ListPath, OptionsOf, PathOf } from "../../client/types.ts";
import { toast } from "../ui/toast.tsx";
import { api, connected, token } from "./api.ts";

// The client does the retrying, and a server on loopback answers even when the browser is offline.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always", staleTime: 1000 },
    mutations: { networkMode: "always" },
  },
});
connected.subscribe((now) => now && void queries.invalidateQueries({}, { cancelRefetch: false }));
token.subscribe(() => queries.clear());

/** A first read that is under way would otherwise be kept, though its answer may be from before the change. */
const readAgain = (predicate: (query: Query) => boolean): void =>
  void queries.cancelQueries({ predicate }).then(() => queries.invalidateQueries({ predicate }));

/** Reads again whatever is shown from these routes. */
export const refresh = (...paths: PathOf<"get">[]): void =>
  readAgain(({ queryKey }) => paths.some((path) => path === queryKey[0]));

interface Reading<Answer> {
  /** Milliseconds between reads while the page is in view. */
  every?: number | ((answer: Answer) => number | false);
  enabled?: boolean;
}

/** Polling pauses during a change, which may be deleting what is polled, or ending the sign-in. */
const useMayPoll = () => useIsMutating() === 0;

const read = async <Answer>(path: string, options: object) =>
  (await (await api.request("get", path, options)).json()) as Answer;

/** One GET, cached by its path and options. Show it with `Loaded`. */
export function useGet<Path extends PathOf<"get">>(
  path: Path,
  options?: OptionsOf<"get", Path>,
  { every, enabled }: Reading<AnswerOf<"get", Path>> = {},
) {
  const mayPoll = useMayPoll();
  return useQuery({
    queryKey: [path, options],
    queryFn: ({ signal }) => read<AnswerOf<"get", Path>>(path, { ...options, signal }),
    refetchInterval: ({ state: { data } }) => mayPoll && (typeof every === "function" ? data && every(data) : every),
    enabled,
  });
}

/** A list, a page at a time. Show it with `Listed`. */
export function useList<Path extends ListPath>(
  path: Path,
  options?: OptionsOf<"get", Path>,
  { every, enabled }: { every?: number; enabled?: boolean } = {},
) {
  type Page = { items: ItemOf<Path>[]; nextCursor: string | null };
  const { query } = (options ?? {}) as { query?: object };
  return useInfiniteQuery({
    queryKey: [path, options, "pages"],
    queryFn: ({ pageParam: cursor, signal }) => read<Page>(path, { ...options, query: { ...query, cursor }, signal }),
    initialPageParam: null as string | null,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    refetchInterval: useMayPoll() && every,
    enabled,
  });
}

/** A change. A failure is shown as a toast, and everything in view is read again afterwards. */
export function useAction<Input = void>(change: (input: Input) => Promise<unknown>) {
  const { mutate, isPending } = useMutation({
    mutationFn: change,
    onError: ({ message }) => toast(message, { failed: true }),
    onSettled: () => readAgain(({ meta }) => !meta?.immutable),
  });
  return { run: mutate, busy: isPending };
}

export const useMe = () => useGet("/v1/me").data;

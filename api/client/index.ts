// `perdure/client`. It runs in browsers too, so it imports only types from outside this folder.
import { followEvents, ofTurn, type StreamOptions } from "./events.ts";
import { type ClientOptions, createTransport, type RequestOptions } from "./transport.ts";
import type { AnswerOf, Arguments, BodyOf, CallOptions, ItemOf, ListPath } from "./types.ts";
import type { Method, OptionsOf, PathOf, StreamEvent } from "./types.ts";

export { type ClientOptions, PerdureError } from "./transport.ts";
export type { AnswerOf, BodyOf, ItemOf, StreamEvent, Wire } from "./types.ts";

export type Session = AnswerOf<"get", "/v1/sessions/{id}">;
export type Message = AnswerOf<"get", "/v1/messages/{id}">;
export type Turn = AnswerOf<"get", "/v1/turns/{id}">;
export type Approval = AnswerOf<"get", "/v1/approvals/{id}">;
export type Client = ReturnType<typeof createClient>;

type SendBody = BodyOf<"post", "/v1/sessions/{id}/messages">;
type Decision = BodyOf<"post", "/v1/approvals/{id}">;

/** A turn that has been accepted. Iterate over it, once, for its events. Stopping early leaves the turn running. */
export interface Chat extends AsyncIterable<StreamEvent> {
  sessionId: string;
  turnId: string;
}

export function createClient(settings: ClientOptions) {
  const { resumeForMs = 300_000 } = settings;
  const request = createTransport(settings);
  async function json<Answer>(method: Method, path: string, options?: RequestOptions): Promise<Answer> {
    const response = await request(method, path, options);
    return (response.status === 204 ? undefined : await response.json()) as Answer;
  }
  const verb =
    <Verb extends Method>(method: Verb) =>
    <Path extends PathOf<Verb>>(path: Path, ...[options]: Arguments<OptionsOf<Verb, Path>>) =>
      json<AnswerOf<Verb, Path>>(method, path, options as RequestOptions);
  const [get, post] = [verb("get"), verb("post")];

  const send = (id: string, content: SendBody["content"], options: Omit<SendBody, "content"> & CallOptions = {}) => {
    const { signal, headers, idempotencyKey, ...fields } = options;
    const call = { signal, headers, idempotencyKey, params: { id } };
    return post("/v1/sessions/{id}/messages", { ...call, body: { ...fields, content } });
  };
  const decide = (id: string, body: Decision) => post("/v1/approvals/{id}", { params: { id }, body });
  const events = (sessionId: string, options?: StreamOptions, first?: Response) =>
    followEvents(request, sessionId, { ...options, resumeForMs }, first);

  return {
    get,
    post,
    patch: verb("patch"),
    put: verb("put"),
    delete: verb("delete"),
    /** Any request, without types, for uploads and downloads. It gives the Response. */
    request,

    /** Every item of a list, page after page. */
    async *list<Path extends ListPath>(path: Path, ...[options]: Arguments<OptionsOf<"get", Path>>) {
      const { query, ...rest } = (options ?? {}) as RequestOptions;
      for (let next: object | undefined = {}; next;) {
        type Page = { items: ItemOf<Path>[]; nextCursor: string | null };
        const page: Page = await json("get", path, { ...rest, query: { ...query, ...next } });
        yield* page.items;
        next = page.nextCursor ? { cursor: page.nextCursor } : undefined;
      }
    },

    /** Sends a message, in a new session unless the body names one. */
    async chat(body: BodyOf<"post", "/v1/chat">, options?: CallOptions & Omit<StreamOptions, "after">): Promise<Chat> {
      const response = await request("post", "/v1/chat", { ...options, body });
      const sessionId = response.headers.get("x-perdure-session")!;
      const turnId = response.headers.get("x-perdure-turn")!;
      const own = ofTurn(events(sessionId, options, response), turnId);
      return { sessionId, turnId, [Symbol.asyncIterator]: () => own };
    },
    /** A session's events, then live ones without end. */
    events: (sessionId: string, options?: StreamOptions): AsyncGenerator<StreamEvent> => events(sessionId, options),
    /** A turn's events, from its start or from `after`, until it ends. */
    turnEvents: (turn: { sessionId: string; turnId: string }, options?: StreamOptions) =>
      ofTurn(events(turn.sessionId, options), turn.turnId),

    /** The turn, once it has ended. */
    async ended(id: string, { signal }: Pick<CallOptions, "signal"> = {}): Promise<Turn> {
      for (;;) {
        const turn = await get("/v1/turns/{id}", { params: { id }, query: { wait: 20 }, signal });
        if (turn.endedAt) return turn;
      }
    },
    send,
    steer: (sessionId: string, content: SendBody["content"]) => send(sessionId, content, { mode: "steer" }),
    cancel: (turnId: string) => post("/v1/turns/{id}/cancel", { params: { id: turnId } }),
    approve: (approvalId: string, more?: Pick<Decision, "input" | "remember">) =>
      decide(approvalId, { ...more, decision: "allow" }),
    deny: (approvalId: string, more?: Pick<Decision, "reason" | "remember">) =>
      decide(approvalId, { ...more, decision: "deny" }),
    /** Answers a question, or gives the result of a client tool. */
    answer: (approvalId: string, answer: unknown, more?: Pick<Decision, "isError">) =>
      decide(approvalId, { ...more, answer }),
  };
}

// Read from the server's own route declarations, so a new route needs no work here.
import type { SessionEvent } from "../../schema/event.ts";
import type { routes } from "../routes/index.ts";

/** A value as it arrives in JSON, where times are ISO 8601 strings. */
export type Wire<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Key in keyof Value]: Wire<Value[Key]> }
    : Value;

type SignatureOf<Each> = Each extends { signature?: infer Found extends { path: `/${string}` } } ? Found : never;
type Signatures = SignatureOf<(typeof routes)[number]>;
type Signature<Verb, Path> = Extract<Signatures, { method: Verb; path: Path }>;

export type Method = "get" | "post" | "patch" | "put" | "delete";
export type PathOf<Verb extends Method> = Extract<Signatures, { method: Verb }>["path"];
export type ListPath = Extract<Signatures, { method: "get"; answer: { nextCursor: string | null } }>["path"];
export type BodyOf<Verb extends Method, Path> = Signature<Verb, Path>["body"];
export type AnswerOf<Verb extends Method, Path> = Wire<Signature<Verb, Path>["answer"]>;
export type ItemOf<Path> = AnswerOf<"get", Path> extends { items: (infer Item)[] } ? Item : never;

type Names<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | Names<Rest> : never;

/** Whatever a query takes as any text may be given as a number too. */
type Loose<Query> = { [Key in keyof Query]: string extends Query[Key] ? Query[Key] | number : Query[Key] };

type Field<Name extends string, Value> = [Value] extends [undefined]
  ? { [Key in Name]?: undefined }
  : object extends Value
    ? { [Key in Name]?: Value }
    : { [Key in Name]: Value };

export interface CallOptions {
  signal?: AbortSignal;
  headers?: Record<string, string>;
  /** A POST gets a random one, which covers the client's own retries. Give one to cover your program's too. */
  idempotencyKey?: string;
}

export type OptionsOf<Verb extends Method, Path> = CallOptions &
  Field<"params", [Names<Path>] extends [never] ? undefined : Record<Names<Path>, string>> &
  Field<"query", Loose<Signature<Verb, Path>["query"]>> &
  Field<"body", BodyOf<Verb, Path>>;

/** The options may be left out when none is required. */
export type Arguments<Options> = object extends Options ? [options?: Options] : [options: Options];

/** `id` is the event's number in its session. A stream can start `after` it. */
export type StreamEvent = SessionEvent & { id: number };

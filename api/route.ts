import type { Context, HonoRequest } from "hono";
import type { z } from "zod";
import type { Backend } from "../infra/backend.ts";
import type { FollowEvents } from "../infra/event-log/event-reader.ts";
import type { Refusal } from "../schema/refusal.ts";
import type { Caller } from "./auth.ts";

/** What a handler works with. With an Idempotency-Key, `db` is the transaction that also stores the answer. */
export interface Call<Params = unknown, Query = unknown, Body = unknown> extends Backend {
  caller: Caller;
  params: Params;
  query: Query;
  body: Body;
  http: Context;
  follow: FollowEvents;
  /** Aborts when the client goes or the server stops. */
  signal: AbortSignal;
  /** Rejects if the caller's key has been revoked since the request began. */
  reauthenticate(): Promise<unknown>;
}

export type Failure = Pick<Refusal, "code" | "message"> & { status: Refusal["status"] | 424 | 500 };

type Output<Schema> = Schema extends z.ZodType ? z.output<Schema> : undefined;

interface Definition<Params, Query, Body, Result> {
  method: "get" | "post" | "patch" | "put" | "delete";
  /** As in OpenAPI: `/v1/sessions/{id}`. One that routes share needs `as const`, for the client's types. */
  path: string;
  summary: string;
  admin?: boolean;
  /** For a request that proves itself by a signature: takes the place of the key, unless it gives nothing. */
  identify?(backend: Backend, request: HonoRequest): Promise<Caller> | undefined;
  params?: Params;
  query?: Query;
  body?: Body;
  /** The body is bytes, which the handler reads. */
  upload?: boolean;
  /** 200 unless given. */
  status?: 201 | 202 | 204 | 405;
  /** The schema of the answer or, for a stream, of each event. */
  returns?: z.ZodType;
  /** JSON unless given. */
  mediaType?: string;
  /** The answer holds a secret, so the copy kept for an Idempotency-Key is encrypted. */
  secret?: boolean;
  /** For a protocol with errors of its own shape. It also gets those of authentication and validation. */
  refuse?: (error: Failure, http: Context) => Response;
  /** Does the work. For a POST, its result must survive JSON, because a repeat is given the stored one. */
  handle(call: Call<Output<Params>, Output<Query>, Output<Body>>): Promise<Result>;
  /** Makes the response once the work has committed. Without it, the result is sent as JSON. */
  respond?(result: Result, call: Call<Output<Params>, Output<Query>, Output<Body>>): Response | Promise<Response>;
}

type Fields = z.ZodObject | undefined;
export type Route = Definition<Fields, Fields, z.ZodType | undefined, unknown>;

/** What `perdure/client` learns of a route. It exists only as a type. */
export interface Signed<Method, Path, Query, Body, Answer> extends Route {
  signature?: { method: Method; path: Path; query: Query; body: Body; answer: Answer };
}

type Input<Schema> = Schema extends z.ZodType ? z.input<Schema> : undefined;

/** One declaration gives a route its validation, its access rule, idempotency, its OpenAPI entry and its client's types. */
export const route = <
  Result,
  Method extends Route["method"],
  Path extends `/${string}`,
  Params extends Fields = undefined,
  Query extends Fields = undefined,
  Body extends z.ZodType | undefined = undefined,
  Returns extends z.ZodType | undefined = undefined,
>(
  definition: Definition<Params, Query, Body, Result> & { method: Method; path: Path; returns?: Returns },
): Signed<Method, Path, Input<Query>, Input<Body>, Returns extends z.ZodType ? z.output<Returns> : unknown> =>
  definition as Route;

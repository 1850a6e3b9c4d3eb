import type { HonoRequest } from "hono";
import { z } from "zod";
import { createSignInLink, endSignIn, findSignIn, isSignIn, redeemCode } from "../../infra/stores/sign-ins.ts";
import { time } from "../../schema/common.ts";
import { Refusal } from "../../schema/refusal.ts";
import { route } from "../route.ts";

const bearerOf = (request: HonoRequest) => request.header("authorization")?.split(" ").at(-1) ?? "";
const spent = () => new Refusal(401, "unauthorized", "This sign-in link has been used or has expired.");

export const signInRoutes = [
  route({
    method: "post",
    path: "/v1/sign-ins",
    summary: "Get a link that signs one browser in to the console, with the rights of your key",
    secret: true,
    status: 201,
    returns: z.object({ code: z.string(), url: z.string(), expiresAt: time }),
    async handle({ db, caller, http }) {
      const key = bearerOf(http.req);
      if (isSignIn(key)) throw new Refusal(403, "forbidden", "Only an API key can make a sign-in link.");
      if (caller.admin && http.req.header("x-perdure-user")) {
        const message = "X-Perdure-User: This link would have the admin's rights. Use a key of that user's.";
        throw new Refusal(400, "invalid_request", message);
      }
      return createSignInLink(db.sql, new URL(http.req.url).origin, key, caller.admin ? null : caller.userId);
    },
  }),
  route({
    method: "post",
    path: "/v1/sign-ins/redeem",
    summary: "Trade a link's code, sent in place of a key, for a token",
    secret: true,
    async identify({ db }, request) {
      const signIn = await findSignIn(db.sql, bearerOf(request), false);
      if (!signIn) throw spent();
      return { userId: signIn.holder?.userId ?? "default", admin: false };
    },
    returns: z.object({ token: z.string(), expiresAt: time }),
    async handle({ db, http }) {
      const redeemed = await redeemCode(db.sql, bearerOf(http.req));
      if (!redeemed) throw spent();
      return redeemed;
    },
  }),
  route({
    method: "delete",
    path: "/v1/sign-ins/current",
    summary: "End the sign-in whose token this request carries",
    status: 204,
    handle: ({ db, http }) => endSignIn(db.sql, bearerOf(http.req)),
  }),
  route({
    method: "get",
    path: "/v1/me",
    summary: "See who your key acts as",
    returns: z.object({ userId: z.string(), admin: z.boolean() }),
    handle: async ({ caller: { userId, admin } }) => ({ userId, admin }),
  }),
];

import { createToken, revokeTokens } from "../../infra/stores/tokens.ts";
import { Refusal } from "../../schema/refusal.ts";
import { issuedToken, tokenRequest } from "../../schema/token.ts";
import { checkChoices } from "../check-choices.ts";
import { route } from "../route.ts";

export const tokenRoutes = [
  route({
    method: "post",
    path: "/v1/tokens",
    summary: "Issue a short-lived token for one user and one agent, to give to a public page",
    secret: true,
    body: tokenRequest,
    status: 201,
    returns: issuedToken,
    async handle(call) {
      const { db, caller } = call;
      const { userId = caller.userId, expiresIn, ...grant } = call.body;
      if (userId !== caller.userId && !caller.admin) {
        throw new Refusal(403, "forbidden", "userId: Only the admin key can issue a token for another user.");
      }
      checkChoices(call, { agent: grant.agent });
      const issued = { userId, ...grant, expiresAt: new Date(Date.now() + expiresIn) };
      return { token: await createToken(db.sql, { ...issued, keyId: caller.keyId }), ...issued };
    },
  }),
  route({
    method: "delete",
    path: "/v1/tokens",
    summary: "Revoke all of the user's tokens",
    status: 204,
    handle: ({ db, caller }) => revokeTokens(db.sql, caller.userId),
  }),
];

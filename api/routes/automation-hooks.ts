import type { HonoRequest } from "hono";
import { z } from "zod";
import { changeAutomation } from "../../activities/automations/manage.ts";
import { requestRun } from "../../activities/automations/request-run.ts";
import type { Backend } from "../../infra/backend.ts";
import { readUpTo } from "../../infra/net/read-body.ts";
import { newSigningSecret } from "../../infra/stores/webhooks.ts";
import { automationRun } from "../../schema/automation.ts";
import { cleanText } from "../../schema/clean.ts";
import { byId } from "../../schema/common.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Caller } from "../auth.ts";
import { linkBase } from "../link-base.ts";
import { route } from "../route.ts";

const maxPayloadBytes = 100_000;
const verified = new WeakMap<Request, { key: string; payload: string }>();

/** An automation that does not exist is refused in the same words as a wrong signature. */
async function identify({ db }: Backend, request: HonoRequest): Promise<Caller> {
  const tooLarge = new Refusal(413, "too_large", `The body may be at most ${maxPayloadBytes} bytes.`);
  if (Number(request.header("content-length")) > maxPayloadBytes) throw tooLarge;
  const { bytes, cut } = await readUpTo(request.raw.body, maxPayloadBytes);
  if (cut) throw tooLarge;
  const [automation] = await db.sql<{ userId: string; secret: string }[]>`
    select user_id, secret from automations
    where id = ${byId.safeParse(request.param()).data?.id ?? null} and secret is not null and not deleted`;
  const { Webhook } = await import("standardwebhooks");
  try {
    new Webhook(automation?.secret ?? newSigningSecret()).verify(bytes, request.header(), { jsonParse: false });
  } catch (error) {
    throw new Refusal(
      401,
      "unauthorized",
      `This is not a validly signed Standard Webhook: ${(error as Error).message}`,
    );
  }
  const key = request.header("webhook-id")!;
  if (key.length > 255) throw new Refusal(400, "invalid_request", "webhook-id: Use at most 255 characters.");
  verified.set(request.raw, { key, payload: cleanText(new TextDecoder().decode(bytes)) });
  return { userId: automation!.userId, admin: false };
}

const ofAutomation = { path: "/v1/automations/{id}/webhook" as const, params: byId };

export const automationHookRoutes = [
  route({
    ...ofAutomation,
    method: "post",
    summary: "Turn an automation's incoming webhook on, or replace its secret. Only this answer shows it",
    secret: true,
    status: 201,
    returns: z.object({ url: z.string(), secret: z.string() }),
    async handle(call) {
      const { caller, params } = call;
      const secret = newSigningSecret();
      await changeAutomation(call, { ...caller, ...params }, () => ({ secret }));
      const base = linkBase(call);
      return { url: `${base}/v1/automation-hooks/${params.id}`, secret };
    },
  }),
  route({
    ...ofAutomation,
    method: "delete",
    summary: "Turn an automation's incoming webhook off",
    status: 204,
    handle: (call) => changeAutomation(call, { ...call.caller, ...call.params }, () => ({ secret: null })),
  }),
  route({
    method: "post",
    path: "/v1/automation-hooks/{id}",
    summary: "Run an automation with a signed Standard Webhook, whose body it is given as data",
    identify,
    params: byId,
    status: 202,
    returns: automationRun.pick({ id: true, status: true }),
    async handle(call) {
      const request = { trigger: "webhook", ...verified.get(call.http.req.raw)! } as const;
      const { id, status } = await requestRun(call, { ...call.caller, ...call.params }, request);
      return { id, status };
    },
  }),
];

import { setTimeout as sleep } from "node:timers/promises";
import { SetupError } from "../../../infra/settings.ts";
import { callWechat, longPoll } from "./api.ts";

type Status = { status?: string; bot_token?: string; baseurl?: string; ilink_user_id?: string; redirect_host?: string };
type Person = { show: (url: string) => void; askForDigits: () => Promise<string> };

const mostCodes = 3;

/** Shows QR codes until one is scanned and confirmed in WeChat. */
export async function logIn(apiRoot: string, person: Person) {
  for (let shown = 0; shown < mostCodes; shown++) {
    type Code = { qrcode: string; qrcode_img_content: string };
    const code = await callWechat<Code>({ apiRoot }, "get_bot_qrcode?bot_type=3", { local_token_list: [] });
    person.show(code.qrcode_img_content);
    const [query, server] = [new URLSearchParams({ qrcode: code.qrcode }), { apiRoot }];
    for (;;) {
      const poll = (signal: AbortSignal) =>
        callWechat<Status>(server, `get_qrcode_status?${query.toString()}`, undefined, signal);
      const { status, bot_token: token, baseurl, ilink_user_id: userId, redirect_host } = (await longPoll(poll)) ?? {};
      if (status === "confirmed" && token) return { token, userId, apiRoot: baseurl || server.apiRoot };
      if (status === "expired" || status === "verify_code_blocked") break;
      if (status === "binded_redirect") throw new SetupError("This bot is logged in already. Go on using its token.");
      if (status === "scaned") query.delete("verify_code");
      if (redirect_host) server.apiRoot = `${new URL(apiRoot).protocol}//${redirect_host}`;
      if (status === "need_verifycode") query.set("verify_code", await person.askForDigits());
      else await sleep(500);
    }
  }
  throw new SetupError(`${mostCodes} QR codes were not confirmed in time. Run the command again.`);
}

import { createInterface } from "node:readline/promises";
import { renderUnicodeCompact } from "uqr";
import { logIn } from "../activities/channels/wechat/login.ts";
import { SetupError } from "../infra/settings.ts";
import { wechatRoot } from "../schema/config/channels/wechat.ts";

/** Only the settings go to standard output, so that it can be appended to `.env`. */
export async function wechatLogin({ apiRoot = wechatRoot }: { apiRoot?: string }) {
  const terminal = createInterface({ input: process.stdin });
  const lines = terminal[Symbol.asyncIterator]();
  const login = await logIn(apiRoot, {
    show: (url) => console.error(`${renderUnicodeCompact(url)}\nScan this with WeChat, or open ${url}`),
    async askForDigits() {
      console.error("Type the digits that WeChat shows:");
      const { value } = await lines.next();
      if (value === undefined) throw new SetupError("WeChat asks for the digits that it shows, and none were typed.");
      return value.trim();
    },
  }).finally(() => terminal.close());
  console.log(`WECHAT_TOKEN=${login.token}\nWECHAT_API_ROOT=${login.apiRoot}\nWECHAT_OWNER=${login.userId ?? ""}`);
  console.error("Logged in. The token is a secret: keep it in .env, and name it in channels.wechat in the config.");
}

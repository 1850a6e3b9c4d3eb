import { contract } from "./contract.ts";
import { startDiscord } from "./mocks/discord.ts";
import { startFeishu } from "./mocks/feishu.ts";
import { startQq } from "./mocks/qq.ts";
import { startSlack } from "./mocks/slack.ts";
import { startWechat } from "./mocks/wechat.ts";

await contract({
  discord: startDiscord,
  slack: () => startSlack("socket"),
  "slack-webhook": () => startSlack("webhook"),
  feishu: () => startFeishu("socket"),
  "feishu-webhook": () => startFeishu("webhook"),
  qq: () => startQq("socket"),
  "qq-webhook": () => startQq("webhook"),
  wechat: startWechat,
});

// Each parser of text that we wrote, with the pieces that mean something to it. It may throw only what `refuses` matches.
import assert from "node:assert/strict";
import { vetSchedule } from "../../activities/automations/timetable.ts";
import { readAnswer } from "../../activities/channels/cards.ts";
import { feishuWebhook } from "../../activities/channels/feishu/inbound.ts";
import { dialects } from "../../activities/channels/markdown/dialects.ts";
import { parseMarkdown, render } from "../../activities/channels/markdown/index.ts";
import { qqWebhook } from "../../activities/channels/qq/webhook.ts";
import { slackWebhook } from "../../activities/channels/slack/inbound.ts";
import { parsePayload } from "../../activities/channels/slack/parse.ts";
import { readUpdate } from "../../activities/channels/telegram/read-update.ts";
import { onlyReads } from "../../activities/checkpoints/only-reads.ts";
import { mentioned } from "../../activities/delegation/mentions.ts";
import { isSupported, secretsIn } from "../../activities/learning/judge.ts";
import { passagesOf } from "../../activities/memory/passages.ts";
import { Normaliser } from "../../activities/output/normaliser.ts";
import { readArguments } from "../../activities/output/read-arguments.ts";
import { stopAt } from "../../activities/output/stop-at.ts";
import { readStructured } from "../../activities/output/structured.ts";
import { ruleFor } from "../../activities/permissions/rules.ts";
import { fitsWildcard } from "../../activities/permissions/wildcard.ts";
import { readSummary } from "../../activities/prompt/compaction/summarise.ts";
import { evidenceOf } from "../../activities/providers/errors/evidence.ts";
import { limitWindow } from "../../activities/providers/errors/limit-window.ts";
import { statedWait } from "../../activities/providers/errors/stated-wait.ts";
import { compact } from "../../activities/runtimes/bridge-tools.ts";
import { onlyFiles } from "../../activities/sandbox/ripgrep.ts";
import { parseSkill } from "../../activities/skills/parse-skill.ts";
import { fillArguments, slashCall } from "../../activities/skills/slash.ts";
import { replaceText } from "../../activities/tools/coding/replace-text.ts";
import { trimRepeat } from "../../activities/turn/trim-repeat.ts";
import { mentions } from "../../activities/web/given-urls.ts";
import { readableText } from "../../activities/web/readable-text.ts";
import { describeSchedule } from "../../api/console/automations/schedule.ts";
import { lex } from "../../api/console/text/lex.ts";
import { parseJson } from "../../api/input.ts";
import { errorBody } from "../../api/protocols/openai/errors.ts";
import { readArguments as readResent } from "../../api/protocols/reply/transcript.ts";
import { isPublicAddress } from "../../infra/net/addresses.ts";
import { asksWhen, nearnessToDate } from "../../infra/search/dates.ts";
import { packTerms } from "../../infra/search/terms.ts";
import { firstWords } from "../../infra/stores/titles.ts";
import { parseTraceparent } from "../../infra/telemetry/traceparent.ts";
import { asData } from "../../schema/as-data.ts";
import { schedule } from "../../schema/automation.ts";
import { pageQuery } from "../../schema/common.ts";
import { web } from "../../schema/config/web.ts";
import { duration } from "../../schema/duration.ts";
import { fileUpload } from "../../schema/file.ts";
import { withoutSecrets } from "../../schema/secrets.ts";

const common = [
  " ",
  "\n",
  "\r\n",
  "\t",
  "a",
  "1",
  "\0",
  "\ud800",
  "\u0301",
  "😀",
  "\ufeff",
  "constructor",
  "__proto__",
];
/** "·" stands for a space inside a piece. */
const parser = (pieces, parse, refuses) => ({
  pieces: [...pieces.split(" ").map((piece) => piece.replaceAll("·", " ")), ...common],
  parse,
  refuses,
});
const deltas = (text) => text.match(/[^]{1,5}/g) ?? [];

const json = String.raw`{ } [ ] " \ , : "a": {"a": \u00 null 1e999 -`;
const markdown = "` ``` ~~~ * ** _ ~~ # #· >· -· 1.· | |-| [ ]( ) ![ < > \\ & @ @main ···· --- . http://";
const shell = `$( ) ( \` " ' \\ ; | && { } \${ $(( <<a <( > # * ? / . -r = [[· rm· env· eval· sh·-c· xargs· -I find· -exec· git·checkout· alias· if·`;
const numbers = "0 9 999999999 . - e ms s m h d";

const webhooks = [feishuWebhook({ encryptKey: "a", verificationToken: "a" }), qqWebhook("a"), slackWebhook("a")];

export const parsers = {
  "shell commands": parser(shell, onlyReads),
  "JSON repair": parser(json, (text) => readArguments(text, { mayClose: true })),
  "structured answers": parser(`${json} \`\`\` \`\`\`json`, (text) => readStructured(text, { type: "object" })),
  "reasoning and tool calls in text": parser(
    `${json} \` \`\`\` ~~~ < <think> </think> <tool_call> </tool_call> <tool_call>{"name":"a" <tool_call>[ <function=a> <function·name="a"> </function> <parameter=a> </parameter>`,
    (text) => {
      const normaliser = new Normaliser({ show() {}, retract() {} });
      for (const delta of deltas(text)) normaliser.push(delta);
      normaliser.end({ salvage: true, mayClose: true });
    },
  ),
  "repeats after a takeover": parser("b ab", (text) => {
    const trimmer = trimRepeat(text);
    for (const delta of deltas(`${text.slice(1, -1)}c`)) trimmer.push(delta);
    trimmer.end();
  }),
  skills: parser(
    "---\n \n---\n name:· description:· a:· [ ] { } &a· *a !! | > -· ?· \" ' # <<:·",
    (text) => parseSkill(text, "own"),
    /^(Its front matter is broken|It needs a name)/,
  ),
  "slash commands": parser('/ /a " $1 $ARGUMENTS $ $&', (text) => {
    slashCall([{ type: "text", text }]);
    fillArguments(text.slice(0, 200), text, true);
  }),
  durations: parser(numbers, (text) => duration.safeParse(text)),
  cursors: parser(numbers, (text) => pageQuery.safeParse({ cursor: text, limit: text })),
  schedules: parser(
    `${numbers} * *· *·*·*· 0·0· / , 31· 2· mon jan @daily L # ?`,
    (text) => {
      for (const field of ["cron", "every"]) {
        const { data } = schedule.safeParse({ [field]: text });
        if (data) vetSchedule(data, 60_000, new Date(0));
      }
    },
    /^schedule\./,
  ),
  mentions: parser(markdown, (text) => mentioned(`${text}@`, ["main"])),
  "wildcard rules": parser("* ** / . .. { [ ( \\ !", (text) => {
    fitsWildcard(text, text);
    const rules = ["**/a*/*.env", "a/**/a/**/b"].map((path) => ({ path, decision: "deny" }));
    const path = text.slice(0, 4096);
    ruleFor(rules, "read", { path: { absolute: path, fromRoot: path } });
  }),
  "search terms and dates": parser("日 月 年 ー ﷺ İ y ing : ： - / 2020 may· in· ? \u0323 \u0f73", (text) => {
    packTerms(null, text);
    asksWhen(text);
    nearnessToDate(text)?.(0);
  }),
  passages: parser(`${markdown} 。`, passagesOf),
  "secrets and titles": parser(
    "sk- eyJ .eyJ :// : @ password ·is· ·for· pin· = 4111 - -----BEGIN· Bearer· 密码",
    (text) => {
      withoutSecrets(text);
      firstWords(text);
    },
  ),
  "untrusted data": parser("< / > untrusted", (text) => asData("tool", text)),
  "URLs in a message": parser("http:// . : ( ) [ ]( ' * % @ xn--", (text) =>
    mentions(text, new URL("http://a.invalid")),
  ),
  "providers' errors": parser(
    `${numbers} { } " {"error": retry· again· ·in· wait· ·and· , per· / ·an·hour 2020-13-45·at· 99:99z`,
    (text) => {
      const evidence = evidenceOf({ message: text, retry_after: text });
      statedWait(undefined, evidence, 0);
      limitWindow([], evidence.messages);
    },
  ),
  edits: parser("b ab \r", (text) => replaceText(text, text.slice(-3) || "a", "\n", true), /^(oldText is|An edit may)/),
  "trace headers": parser("00- 0000000000000000 ffffffffffffffff - -01", parseTraceparent),
  "Markdown for channels": parser(markdown, (text) => {
    const document = parseMarkdown(text);
    for (const name of Object.keys(dialects)) render(document, name);
  }),
  "Markdown in the console": parser(`${markdown} $ $$ \\( \\) \\[ \\] =`, lex),
  "schedules in the console": parser(`${numbers} * *· 0·0· 1-5`, (text) => {
    describeSchedule({ cron: text });
    describeSchedule({ every: text });
  }),
  "request bodies": parser(
    json,
    (text) => {
      readResent(text);
      errorBody({ status: 400, code: "a", message: text });
      parseJson(Buffer.from(text));
    },
    /^The body is not acceptable JSON/,
  ),
  uploads: parser("= == / + - ; R0lGODlh JVBERi0 text/ image/gif", (text) => {
    for (const mediaType of [text, "text/plain", "image/gif"])
      fileUpload.safeParse({ type: "file", mediaType, data: text });
  }),
  "character sets": parser(
    `<meta· charset= " ' > utf-16 utf-7 shift_jis iso-2022-kr x-user-defined ; \u00ff`,
    (text) => readableText(Buffer.from(text), `text/plain;${text}`),
    /^It is a binary file/,
  ),
  "addresses and hosts": parser("0 255 256 0x . : :: ffff: 64:ff9b:: 192.0.2.1 [ ] % *. xn--", (text) => {
    isPublicAddress(text);
    web.safeParse({ privateHosts: [text] });
  }),
  "stop sequences": parser("b ab", (text) => {
    const take = stopAt([`${text.slice(0, 999)}c`, "ba"], () => {});
    for (const delta of deltas(text)) take({ type: "text", delta });
  }),
  summaries: parser(`${markdown} durable·notes ##·Durable·notes\n : (none) <think> </think>`, (text) =>
    readSummary(text, 1000),
  ),
  "evidence for what is learned": parser("sk- password ·is· n't 用户 不 ’ ﷺ", (text) => {
    secretsIn(text);
    isSupported({ text }, { text, userId: "a" }, false);
  }),
  "tools' descriptions and globs": parser("\n-· .· ! **/ * { } , [ / :", (text) => {
    compact(text);
    onlyFiles(text, text);
  }),
  "answers in channels": parser("0 2 999999999 , ， -", (text) => {
    const input = { question: "Which?", choices: ["A", "B"], multiple: true };
    for (const verb of ["allow", "deny", "answer"]) readAnswer({ kind: "question", input }, verb, text);
  }),
  "unsigned webhooks": parser(`${json} {"encrypt":" AAAAAAAAAAAAAAAAAAAAAA "} {"op":13,"d": ff`, async (text) => {
    const signatures = ["x-lark-signature", "x-signature-ed25519", "x-slack-signature", "x-slack-request-timestamp"];
    const forged = signatures.map((name) => [name, text.replace(/[^!-~]/g, "")]);
    for (const [webhook, given] of webhooks.flatMap((each) => [[each], [each, forged]])) {
      await assert.rejects(webhook({ headers: new Headers(given), body: Buffer.from(text) }), { status: 401 });
    }
  }),
  "mentions and links in channels": parser("< > | <http: <@ @bot @ / &amp;", (text) => {
    parsePayload({ event: { type: "message", channel: "C", channel_type: "im", ts: "1", user: "U", text } });
    const message = { from: { id: 1 }, chat: { id: 1, type: "group" }, text };
    return readUpdate({ update_id: 1, message }, "bot", async () => "bot");
  }),
};

/** Rejects only with what the parser is not meant to throw. */
export async function attempt({ parse, refuses }, text) {
  try {
    await parse(text);
  } catch (error) {
    if (!refuses?.test(error.message)) throw error;
  }
}

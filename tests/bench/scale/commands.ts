// The command lines, in an order in which each finds what it needs.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { program } from "../../../cli/program.ts";
import { call } from "../../support/mock/server.ts";
import { park, stranger } from "./objects.ts";

async function question(perdure, api) {
  const session = await perdure.session([call("ask_user", { question: "Which parcel?" }), "Thanks."], { as: api });
  await session.send("Hello");
  return (await session.until("approval.requested")).at(-1).approvalId;
}

/** `ids` are new objects, and `long` has the long session and the automation with many runs. */
export async function commandLines(perdure, api, ids, long) {
  writeFileSync(join(perdure.folder, "note.txt"), "Parcels leave at two.");
  writeFileSync(join(perdure.folder, "parcel.gif"), `GIF89a${ids.wiki}`);
  const [waiting, denied] = [await park(api), await park(api)];
  const { sessions: session, automations: automation, wiki: name, "media-jobs": job } = ids;
  const each = (command, ...rests) => rests.map((rest) => `${command} ${rest}`);
  return [
    ..."agents console doctor routing usage".split(" "),
    ..."approvals automations batches cooldowns documents inbox keys learning mcp media memory models sessions skills users webhooks wiki"
      .split(" ")
      .map((command) => `${command} list`),
    ...each("sessions", ...["show", "turns", "export"].map((verb) => `${verb} ${long.sessions}`)),
    `checkpoints ${long.sessions}`,
    ...each("run", "Hello", "--continue Hello", `--session ${long.sessions} Hello`),
    ...each("rewind", long.sessions, `${long.sessions} --undo`),
    ...each("sessions", `cancel ${waiting.id}`, `rename ${session} Parcels`, `compact ${session}`, `fork ${session}`),
    `fork ${session} --start`,
    ...each("approvals", `allow ${ids.approvals}`, `deny ${denied.approvalId}`),
    `approvals answer ${await question(perdure, api)} Blue`,
    ...each("batches", ...["show", "cancel", "retry"].map((verb) => `${verb} ${ids.batches}`)),
    ...each("automations", "create Hello", `edit ${automation} --name Parcels`, `runs ${long.automations}`),
    ...each("automations", ...["pause", "resume", "run", "delete"].map((verb) => `${verb} ${automation}`)),
    ...each("inbox", `read ${ids.notifications}`, "read-all", `delete ${ids.notifications}`),
    ...each("webhooks", "deliveries", "replay", `replay ${ids.deliveries}`, `rotate ${ids.webhooks}`),
    ...each("webhooks", `create ${perdure.receiver} --events batch.ended`, `delete ${ids.webhooks}`),
    ...each("memory", "search parcel", "add Parcels", `correct ${ids.memories} Green`, `forget ${ids.memories}`),
    ...each("learning", "export", `add Weigh ${name}`, `correct ${ids.learnings} Wrap ${name}`),
    ...each("learning", ...["reject", "approve", "forget"].map((verb) => `${verb} ${ids.learnings}`)),
    ...each("wiki", ...["show", "write", "history", "delete"].map((verb) => `${verb} ${name}`)),
    ...each("documents", "list shared", "add shared note.txt", "search parcel", "remove shared note.txt"),
    "models test",
    "cooldowns clear",
    ...each("skills", "catalogue team", "install team pack", "uninstall pack"),
    ...each("media", "generate --detach --model chat/default Parcel", "jobs", `cancel ${job}`, `retry ${job}`),
    ...each(
      "media",
      "import parcel.gif",
      `save ${ids.media} saved.gif`,
      `tag ${ids.media} blue`,
      `delete ${ids.media}`,
    ),
    ...each("keys", `create ${ids.users}`, `revoke ${ids.keys}`),
    ...each("users", `suspend ${ids.users}`, "suspended", `restore ${ids.users}`, `delete ${ids.users} --yes`),
    ...each("channels", "status", "senders", "threads", `approve ${(await stranger(perdure)).code}`),
    ...each("channels", ...["bind", "replay"].map((verb) => `${verb} ${ids["channel-threads"]}`)),
    `channels remove ${ids["channel-senders"]}`,
    `sessions delete ${session}`,
  ];
}

const namesUnder = ({ commands }) =>
  commands.flatMap((each) =>
    (each.commands.length > 0 ? namesUnder(each) : [""]).map((rest) => `${each.name()} ${rest}`),
  );

/** The commands that none of the lines runs. */
export const commandsMissing = (lines) =>
  namesUnder(program)
    .filter((name) => !lines.some((line) => `${line} `.startsWith(name)))
    .map((name) => name.trim());

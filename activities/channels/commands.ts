import { cancelTurn } from "../../infra/stores/turn-control.ts";
import type { ProfileName } from "../../schema/config/profiles.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { choiceOf, describeUnknownModel, findAgent, findModel } from "../routing/models.ts";
import { choicesOf, ensureSession } from "./send-to-agent.ts";
import { setNotifications, type Visit } from "./threads.ts";

/** `rest` goes to the agent. */
type Outcome = { said: string; rest?: string };
type Command = (visit: Visit, argument: string) => Promise<Outcome> | Outcome;

/** Queued turns go first, so that none starts. An ended turn is included while what it delegated runs. */
async function stopWork({ db, thread: { sessionId } }: Visit): Promise<boolean> {
  const turns = await db.sql<TurnRef[]>`
    select session_id, id as turn_id from turns where session_id = ${sessionId}
      and (ended_at is null or id in (select turn_id from batches where session_id = ${sessionId} and ended_at is null))
    order by active, ordinal desc`;
  for (const turn of turns) await cancelTurn(db, turn);
  return turns.length > 0;
}

async function describe(visit: Visit) {
  const { db, thread, config } = visit;
  type Row = { agent: string; model: string | null; profile: string | null; doing: string | null; queued: number };
  const [session] = await db.sql<Row[]>`
    select agent, model, profile,
      (select coalesce('waiting for ' || waiting_for, 'working') from turns where session_id = s.id and active) as doing,
      (select count(*) from turns where session_id = s.id and status = 'queued') as queued
    from sessions s where id = ${thread.sessionId}`;
  const { agent = session!.agent, model = null } = choicesOf(visit);
  return {
    Status: (session?.doing ?? "idle") + (session?.queued ? `, with ${session.queued} queued` : ""),
    Agent: agent,
    Model: choiceOf(config.current, { agent, model, sessionModel: session?.model ?? null }),
    Profile: findAgent(config.current, agent)?.profile ?? session?.profile ?? "assistant",
    Session: thread.sessionId ?? "none yet",
  };
}

const switchTo =
  (profile: ProfileName): Command =>
  async (visit, rest) => {
    const sessionId = await ensureSession(visit);
    await visit.db.sql`update sessions set profile = ${profile} where id = ${sessionId}`;
    const { Profile } = await describe(visit);
    const said =
      Profile === profile ? `This chat now has the ${profile} profile.` : `This agent keeps its ${Profile} profile.`;
    return { said, rest };
  };

const help: Command = () => ({
  said: `Write to me, or use a command:

- \`/new\` starts a new session
- \`/stop\` stops what I am doing
- \`/status\` shows what that is
- \`/model [provider/model]\` shows or picks the model
- \`/code [request]\` switches to the coding profile, and \`/assistant\` back
- \`/notify on\` or \`off\` decides whether notifications come here`,
});

const commands: Record<string, Command> = {
  help,
  start: help,
  code: switchTo("coding"),
  assistant: switchTo("assistant"),
  stop: async (visit) => ({ said: (await stopWork(visit)) ? "Stopped." : "Nothing is running." }),
  async new(visit, rest) {
    const { db, thread } = visit;
    await stopWork(visit);
    await db.sql`update channel_threads set session_id = null, bound = false where id = ${thread.id}`;
    thread.sessionId = null;
    return { said: "Started a new session.", rest };
  },
  async status(visit) {
    const lines = Object.entries(await describe(visit)).map(([name, value]) => `- ${name}: ${value}`);
    return { said: lines.join("\n") };
  },
  async model(visit, ref) {
    const { db, thread, config } = visit;
    if (
      ref &&
      ref !== "default" &&
      (ref.length > 256 || !/^[^/]+\/\S+$/.test(ref) || !findModel(config.current, ref))
    ) {
      return { said: describeUnknownModel(config.current, ref.slice(0, 256).toWellFormed()) };
    }
    if (ref) {
      thread.model = ref === "default" ? null : ref;
      await db.sql`update channel_threads set model = ${thread.model} where id = ${thread.id}`;
    }
    return { said: `The model is \`${(await describe(visit)).Model}\`.` };
  },
  async notify({ db, thread }, word) {
    if (word !== "on" && word !== "off") return { said: "Use `/notify on` or `/notify off`." };
    await setNotifications(db.sql, thread.id, word === "on");
    return { said: `Notifications are ${word} here.` };
  },
};

/** Gives nothing for other text, which may name a skill. `!` serves where the app keeps `/` for itself. */
export async function runCommand(visit: Visit, text: string): Promise<Required<Outcome> | undefined> {
  const [, word = "", argument = ""] = /^[/!](\w+)(?:\s(.*))?$/s.exec(text.trim()) ?? [];
  const name = word.toLowerCase();
  return Object.hasOwn(commands, name) ? { rest: "", ...(await commands[name]!(visit, argument.trim())) } : undefined;
}

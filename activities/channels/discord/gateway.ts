import type { REST } from "@discordjs/rest";
import type { SessionInfo } from "@discordjs/ws";
import { ChannelError, type Listener } from "../adapter.ts";
import { connectionLife } from "../connection-life.ts";
import { loadLibrary } from "../load-library.ts";
import { packages } from "./api.ts";
import { parseDispatch } from "./parse.ts";

// Messages in servers and in private. A message that mentions the bot has its text without the privileged intent.
const messageIntents = (1 << 9) | (1 << 12);
const contentIntent = 1 << 15;

type Bot = { rest: REST; token: string; id: string; messageContent: boolean };

/** The offset is the gateway session as of the last committed event. Resuming it replays what came after. */
export async function listenToGateway(bot: Bot, listener: Listener) {
  const {
    WebSocketManager,
    WebSocketShardEvents: Events,
    CloseCodes,
  } = await loadLibrary(import("@discordjs/ws"), packages);
  let session = listener.offset ? (JSON.parse(listener.offset) as SessionInfo) : null;
  let closed = false;
  const manager = new WebSocketManager({
    token: bot.token,
    rest: bot.rest,
    intents: messageIntents | (bot.messageContent ? contentIntent : 0),
    shardCount: 1,
    // `destroy` misses a shard that is between two connections. This stops it before it opens the next.
    retrieveSessionInfo: () => (closed ? new Promise<never>(() => {}) : session),
    updateSessionInfo: (_shard, next) => void (session = next),
  });
  const life = connectionLife(listener.signal);
  manager.on(Events.Error, (error) => life.fail(new ChannelError("unauthorized", `Discord: ${error.message}`)));
  manager.on(Events.SocketError, life.fail);
  manager.on(Events.Dispatch, (payload) => {
    const events = parseDispatch(payload, bot.id);
    const begins = ["READY", "RESUMED"].includes(payload.t);
    if (begins) listener.connected();
    if (begins || events.length > 0)
      listener.commit(events, session ? JSON.stringify({ ...session, sequence: payload.s }) : "").catch(life.fail);
  });
  manager.connect().catch(life.fail);
  try {
    await life.over;
  } finally {
    closed = true;
    // The usual code, 1000, would end the session for the next worker too.
    await manager.destroy({ code: CloseCodes.Resuming });
  }
}

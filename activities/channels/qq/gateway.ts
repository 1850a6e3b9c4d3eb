import type { Listener } from "../adapter.ts";
import { connectionLife } from "../connection-life.ts";
import type { QqApi } from "./api.ts";
import { parseDispatch } from "./parse.ts";

const op = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, reconnect: 7, invalidSession: 9, hello: 10 };
const groupAndPrivateMessages = 1 << 25;
const badToken = 4004;
const endsSession = (code: number) => code === 4006 || code === 4007 || code >= 4900;

type Session = { session_id: string; seq: number };
type Frame = { op: number; s?: number; t?: string; d?: { heartbeat_interval?: number; session_id?: string } };

/** The offset is the gateway session as of the last committed event. Resuming it replays what came after. */
export async function listenToGateway(api: QqApi, listener: Listener) {
  const [{ url }, token] = [await api.call<{ url: string }>("/gateway"), await api.token()];
  let session = listener.offset ? (JSON.parse(listener.offset) as Session) : undefined;
  const socket = new WebSocket(url!);
  const life = connectionLife(listener.signal);
  const send = (code: number, d: unknown) => socket.send(JSON.stringify({ op: code, d }));
  const startAfresh = () => listener.commit([], "").then(life.end, life.fail);
  let heard = false;
  function beat() {
    if (!heard) return life.fail(new Error("QQ's gateway has gone silent."));
    heard = false;
    send(op.heartbeat, session?.seq ?? null);
  }
  let pulse = setInterval(beat, 30_000);
  function take(frame: Frame) {
    heard = true;
    if (frame.op === op.hello) {
      clearInterval(pulse);
      pulse = setInterval(beat, frame.d!.heartbeat_interval);
      if (session) send(op.resume, { token, ...session });
      else send(op.identify, { token, intents: groupAndPrivateMessages, shard: [0, 1] });
    } else if (frame.op === op.dispatch) {
      if (frame.t === "READY" || frame.t === "RESUMED") listener.connected();
      session = {
        session_id: frame.t === "READY" ? frame.d!.session_id! : session!.session_id,
        seq: frame.s ?? session!.seq,
      };
      listener.commit(parseDispatch(frame), JSON.stringify(session)).catch(life.fail);
    } else if (frame.op === op.invalidSession && session) void startAfresh();
    else if (frame.op === op.invalidSession)
      life.fail(new Error("QQ refuses the connection. Check the bot's permissions."));
    else if (frame.op === op.reconnect) life.end();
  }
  socket.onmessage = ({ data }) => void Promise.try(() => take(JSON.parse(String(data)) as Frame)).catch(life.fail);
  socket.onclose = ({ code }) => {
    if (code === badToken) api.forgetToken();
    if (session && endsSession(code)) void startAfresh();
    else life.fail(new Error(`QQ closed the connection (${code}).`));
  };
  try {
    await life.over;
  } finally {
    clearInterval(pulse);
    socket.onmessage = socket.onclose = null;
    socket.close();
  }
}

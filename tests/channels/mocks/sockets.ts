import type { Stage } from "./stage.ts";

/** Discord's gateway, which QQ's copies. Once a session has begun, what a bot misses comes only if it resumes. */
export function gateway({ sockets, socketUrl, forbid, nextId }: Stage, token: string, intents: number) {
  const log: { t: string; d: unknown }[] = [];
  let [session, live, first] = ["", undefined, 0];
  const send = (socket, frame) => socket?.send(JSON.stringify(frame));
  // READY is number 1.
  const replay = (after: number) => {
    for (let s = after + 1; first + s - 2 < log.length; s++) send(live, { op: 0, s, ...log[first + s - 2] });
  };
  sockets.on("connection", (socket) => {
    send(socket, { op: 10, d: { heartbeat_interval: 20_000 } });
    socket.on("message", (data: Buffer) => {
      const { op, d } = JSON.parse(data.toString());
      if (op === 1) return send(socket, { op: 11 });
      if (d.token !== token) return socket.close(4004);
      if (op === 6 && d.session_id !== session) return send(socket, { op: 9, d: false });
      live = socket;
      if (op === 6) {
        log.push({ t: "RESUMED", d: {} });
        return replay(d.seq);
      }
      forbid((d.intents & intents) !== intents, "Asked for too few intents");
      [first, session] = [session ? log.length : 0, nextId()];
      send(socket, { op: 0, s: 1, t: "READY", d: { session_id: session, resume_gateway_url: socketUrl } });
      replay(1);
    });
    socket.on("close", (code) =>
      forbid(code === 1000 && live === socket, "Ended the session, so that it cannot be resumed"),
    );
  });
  return (t: string, d: unknown) => {
    log.push({ t, d });
    replay(log.length - first);
  };
}

/** A socket on which each event is acknowledged. What was not is sent again on the next connection. */
export function acknowledgedSocket(
  { sockets }: Stage,
  acknowledgedIn: (data: Buffer) => string | undefined,
  hello?: string,
) {
  const waiting = new Map<string, string | Buffer>();
  let live;
  sockets.on("connection", (socket) => {
    socket.on("message", (data: Buffer) => waiting.delete(acknowledgedIn(data)));
    const begin = () => {
      live = socket;
      for (const frame of hello ? [hello, ...waiting.values()] : waiting.values()) socket.send(frame);
    };
    // Without a greeting, the bot speaks first.
    if (hello) begin();
    else socket.once("message", begin);
  });
  return {
    waiting,
    push(id: string, frame: string | Buffer) {
      waiting.set(id, frame);
      live?.send(frame);
    },
  };
}

// What the users of a mixed run do. Each scene notes what was accepted and what was shown, for the checker.
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../support/wait.ts";
import { firstChat } from "./cluster.ts";
import { answerOf, plans, promptOf, steerText } from "./world.ts";

const patienceMs = 180_000;
const unasked = Object.keys(plans).filter((kind) => kind !== "approval");

export function createWorkload({ caller, telegram, random, temporal, problems }) {
  const notes = { jobs: [], sessions: [], batches: [], automations: [], chats: [] };
  let jobs = 0;
  const newJob = (kind) => notes.jobs[notes.jobs.push({ id: `j${jobs++}`, kind }) - 1];
  const until = (what, check) => eventually(check, what, patienceMs);

  async function inSession(work, id) {
    id ??= (await caller.post("/v1/sessions")).id;
    const { events, stop } = caller.follow(id);
    const session = {
      id,
      events,
      sent: [],
      steers: [],
      seen: (type, turnId) =>
        until(`${type} of ${turnId ?? id}`, () =>
          events.find((event) => event.type === type && (!turnId || event.turnId === turnId)),
        ),
      async send(job) {
        Object.assign(job, await caller.post(`/v1/sessions/${id}/messages`, { content: promptOf(job) }));
        session.sent.push(job);
        return job;
      },
    };
    notes.sessions.push(session);
    try {
      await work(session);
    } finally {
      stop();
    }
  }

  /** Follows a turn that Perdure started by itself. */
  const watch = (job, { sessionId, turnId }, isTask = false) =>
    inSession((session) => {
      session.isTask = isTask;
      session.sent.push(Object.assign(job, { turnId }));
      return session.seen("turn.ended", turnId);
    }, sessionId);

  const one = (kind) =>
    inSession(async (session) => session.seen("turn.ended", (await session.send(newJob(kind))).turnId));

  const scenes = {
    queue: () =>
      inSession(async (session) => {
        for (let count = 0; count < 4; count++) await session.send(newJob(random.pick(unasked)));
        await session.seen("turn.ended", session.sent.at(-1).turnId);
      }),

    steer: () =>
      inSession(async (session) => {
        await session.send(newJob(random.pick(unasked)));
        await sleep(random.between(0, 600));
        const path = `/v1/sessions/${session.id}/messages`;
        const { messageId } = await caller.post(path, { content: steerText, mode: "steer" });
        session.steers.push(messageId);
        await session.seen("turn.ended", session.sent[0].turnId);
        await session.seen("turn.ended", (await caller.get(`/v1/messages/${messageId}`)).turnId);
      }),

    approval: () =>
      inSession(async (session) => {
        const job = await session.send(newJob("approval"));
        const { approvalId } = await session.seen("approval.requested");
        const { status, waitingFor } = await caller.get(`/v1/turns/${job.turnId}`);
        if (status !== "waiting" || waitingFor !== "approval") problems.push(`${job.id} shows no wait: ${status}`);
        await until(`${job.id} to free its worker`, async () => {
          await sleep(200);
          return !(await temporal.workflow.getHandle(`turn/${job.turnId}`).describe()).raw.pendingActivities?.length;
        });
        Object.assign(job, { decision: random.pick(["allow", "allow", "deny"]), decidedAt: Date.now() });
        await caller.post(`/v1/approvals/${approvalId}`, { decision: job.decision });
        await session.seen("turn.ended", job.turnId);
      }),

    batch: () =>
      inSession(async (session) => {
        const [a, b, last] = [0, 1, 2].map(() => newJob(random.pick(unasked)));
        const task = (job, dependsOn = []) => ({ key: job.id, prompt: promptOf(job), dependsOn });
        const tasks = [task(a), task(b), task(last, [a.id, b.id])];
        const { id } = await caller.post("/v1/batches", { sessionId: session.id, tasks });
        await session.seen("turn.ended", (await session.seen("batch.ended")).callbackTurnId);
        const batch = await caller.get(`/v1/batches/${id}`);
        notes.batches.push({ ...batch, session, first: [a, b], last });
        for (const [index, job] of [a, b, last].entries()) {
          await watch(job, batch.tasks[index], true);
        }
      }),

    async channel() {
      const from = String(firstChat + notes.chats.length);
      const job = newJob(random.pick(unasked));
      const chat = { job, texts: () => telegram.shown(from).map(({ text }) => text), from: Date.now() };
      notes.chats.push(chat);
      const { again } = await telegram.say({ from, text: promptOf(job) });
      if (random.next() < 0.5) await again();
      await until(`a reply to ${job.id}`, () => chat.texts().includes(answerOf(job)));
      chat.to = Date.now();
    },

    async automation() {
      const job = newJob(random.pick(unasked));
      const create = () => {
        const schedule = { at: new Date(Date.now() + 3000).toISOString() };
        // An outage can outlast the three seconds, and a time in the past is refused.
        return caller.post("/v1/automations", { prompt: promptOf(job), schedule });
      };
      const { id } = await until("an automation to be accepted", create);
      const runs = async () => (await caller.get(`/v1/automations/${id}/runs`)).items;
      notes.automations.push({ id, runs });
      const run = await until(
        `a run of ${id}`,
        async () => (await sleep(1000), (await runs()).find(({ turnId }) => turnId)),
      );
      await watch(job, run);
    },
  };

  return { notes, scenes, one, count: () => jobs };
}

import { setTimeout as sleep } from "node:timers/promises";
import { runningProcess } from "../../../infra/embedded/process-record.ts";
import { startTelegram } from "../../channels/mocks/telegram.ts";
import { freePort } from "../../support/environment.ts";
import { startPerdure } from "../../support/perdure.ts";

export const firstChat = 100_000;

/** API replicas and workers on embedded services, and the harm that can come to them. `single` makes one process both. */
export async function startCluster(random, { single = false, replicas = single ? 1 : 2, workers = 3 } = {}) {
  const telegram = await startTelegram("webhook");
  const allow = Array.from({ length: 10_000 }, (_, index) => String(firstChat + index));
  const perdure = await startPerdure({
    embedded: true,
    worker: false,
    config: {
      routing: { priority: ["chat/mixed"], fallbacks: [] },
      channels: { telegram: { ...telegram.config, allow } },
      limits: { modelAttempts: 10, requestsPerMinute: 1_000_000 },
    },
  });
  const member = async (start) => ({ start, process: await start() });
  const ports = await Promise.all(Array.from({ length: replicas }, freePort));
  const { databaseUrl, temporal } = perdure.services;
  const outside = { PERDURE_DATABASE_URL: databaseUrl, TEMPORAL_ADDRESS: temporal.address };
  const addApi = single ? (env) => perdure.cli(["start"], { ...outside, ...env }).ready() : perdure.addApi;
  const api = await Promise.all(ports.map((port) => member(() => addApi({ PERDURE_PORT: String(port) }))));
  const pools = {
    api,
    worker: single ? api : await Promise.all(Array.from({ length: workers }, () => member(perdure.addWorker))),
  };
  // A killed worker counts as company for 15 s, and the head start is off meanwhile.
  const pauseMs = single ? [4000, 20_000] : [1000, 4000];
  telegram.attach(`${pools.api[0].process.url}/v1/channels/telegram/inbound`);
  const harms = [];

  async function freeze({ process }, meanwhile) {
    process.child.kill("SIGSTOP");
    await meanwhile();
    process.child.kill("SIGCONT");
  }
  async function replace(victim) {
    await victim.process.kill();
    victim.process = await victim.start();
  }
  const crash = (service, signal) => () => {
    const pid = runningProcess(perdure.home, service);
    if (pid) process.kill(pid, signal);
  };
  const faults = {
    "kill a worker": () => replace(random.pick(pools.worker)),
    "freeze a worker": () => freeze(random.pick(pools.worker), () => sleep(random.between(1000, 9000))),
    "kill an API": () => replace(random.pick(pools.api)),
    "freeze an API": () => freeze(random.pick(pools.api), () => sleep(random.between(1000, 5000))),
    "crash Postgres": crash("postgres", "SIGQUIT"),
    "kill Temporal": crash("temporal", "SIGKILL"),
  };

  return {
    perdure,
    telegram,
    urls: pools.api.map(({ process }) => process.url),
    workers: pools.worker,
    members: () => Object.values(pools).flat(),
    harms,
    hasDoneEveryHarm: () => harms.length >= Object.keys(faults).length,
    freeze,
    /** Does each kind of harm once, in a random order, and then again, until `isOver`. */
    async torment(isOver) {
      while (!isOver()) {
        for (const name of Object.keys(faults).toSorted(() => random.next() - 0.5)) {
          await sleep(random.between(...pauseMs));
          if (isOver()) return;
          const from = Date.now();
          await faults[name]();
          harms.push({ name, from, to: Date.now() });
        }
      }
    },
    [Symbol.asyncDispose]: () => perdure.close().then(telegram.close),
  };
}

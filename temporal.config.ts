// Everything that Perdure asks of Temporal. Pure data, because workflows import it too.

export const connectionDefaults = { namespace: "default", taskQueue: "perdure" };

/** How long a start, signal or describe may take before the reconciler is left to repeat it. */
export const callDeadlineMs = 5000;

/** A frozen worker can swallow a workflow task per poller, and each costs this long. */
export const workflowTaskTimeout = "2s";

/** Each costs Temporal a write, and every stream sends them. It leaves 3 s of the timeout for a busy machine. */
export const heartbeatEveryMs = 2000;

/** Model and tool calls. The workflow does the retrying, and each call keeps its own deadline. */
export const callOptions = {
  startToCloseTimeout: "25h",
  heartbeatTimeout: "5s",
  retry: { maximumAttempts: 1 },
} as const;

/** A quick reading tool. The workflow task's own timeout notices a dead worker. */
export const localCallOptions = { startToCloseTimeout: "25h", retry: { maximumAttempts: 1 } } as const;

/** Short, idempotent writes, which Temporal repeats until they succeed. */
export const bookkeepingOptions = {
  startToCloseTimeout: "5s",
  retry: { initialInterval: "200ms", maximumInterval: "3s" },
} as const;

/** One attempt to deliver. Temporal repeats it only when its worker is lost. */
export const deliveryOptions = { ...bookkeepingOptions, startToCloseTimeout: "10m", heartbeatTimeout: "5s" } as const;

/** One batch of upkeep. What still fails after these attempts comes due again by its row. */
export const upkeepOptions = { ...callOptions, retry: { maximumAttempts: 3 } } as const;

/** How often one call may lose its worker before it is given up. */
export const maxLostAttempts = 10;

/** A turn continues as new past this many history events, which keeps a replay on another worker short. */
export const maxHistoryLength = 1500;

export const workerOptions = {
  // Each stream holds a slot. Past this bound turns queue, instead of making healthy ones miss their heartbeats.
  maxConcurrentActivityTaskExecutions: 500,
  maxConcurrentLocalActivityExecutions: 100,
  maxConcurrentWorkflowTaskExecutions: 40,
  maxConcurrentWorkflowTaskPolls: 5,
  maxCachedWorkflows: 600,
  // Below `heartbeatEveryMs`, so that none is held back.
  maxHeartbeatThrottleInterval: "1s",
  stickyQueueScheduleToStartTimeout: "1s",
  // After this, model streams are handed to another worker. Tools are left to finish.
  shutdownGraceTime: "5s",
} as const;

/** Lower runs first. */
export const priorities = { chat: 1, specialist: 2, batch: 4, background: 4 };

/** All are of type Keyword. */
export const searchAttributes = {
  session: "PerdureSession",
  user: "PerdureUser",
  agent: "PerdureAgent",
  waitingFor: "PerdureWaitingFor",
};

export const embeddedServer = {
  port: 7233,
  uiPort: 8233,
  retentionDays: 30,
  sqlitePragmas: { journal_mode: "WAL", synchronous: "FULL" },
  dynamicConfig: {
    // Without the first two, an activity costs 80 to 100 ms instead of 15.
    "history.transferProcessorMaxPollRPS": 2000,
    "system.enableActivityEagerExecution": true,
    "system.enableEagerWorkflowStart": true,
    // Without these, a task queue is first in, first out, whatever the priority and the fairness key.
    "matching.useNewMatcher": true,
    "matching.enableFairness": true,
    // Each partition keeps an order of its own, and one machine needs no more than one.
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    // The development server would read its search attributes from SQLite again, several times for each start.
    "system.forceSearchAttributesCacheRefreshOnRead": false,
    // By default no timer fires sooner than a second after it is set.
    "history.timerProcessorMaxTimeShift": "50ms",
  },
};

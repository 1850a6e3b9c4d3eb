# Temporal's dynamic config. temporal.config.ts says what each setting is for.
history.transferProcessorMaxPollRPS: [{ value: 2000 }]
history.timerProcessorMaxTimeShift: [{ value: 50ms }]
system.enableActivityEagerExecution: [{ value: true }]
system.enableEagerWorkflowStart: [{ value: true }]
matching.useNewMatcher: [{ value: true }]
matching.enableFairness: [{ value: true }]
matching.numTaskqueueReadPartitions: [{ value: 1 }]
matching.numTaskqueueWritePartitions: [{ value: 1 }]

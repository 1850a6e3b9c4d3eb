# Prometheus alert rules. Every replica reports the whole installation, so each rule takes the max over them.
# docs/telemetry.md has a runbook entry for each.
groups:
  - name: perdure
    rules:
      - alert: PerdureDown
        expr: absent(up{job="perdure"} == 1)
        for: 2m
        labels: { severity: page }
        annotations: { summary: No API replica gives its metrics. The API or Postgres is down. }
      - alert: PerdureTemporalDown
        expr: max(perdure_temporal_up) == 0
        for: 2m
        labels: { severity: page }
        annotations: { summary: Temporal does not answer. Input is accepted and waits. }
      - alert: PerdureNoWorkers
        expr: max(perdure_live_workers) == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: No worker is running. Input is accepted and waits. }
      - alert: PerdureTurnsNotStarting
        expr: max(perdure_oldest_unstarted_turn_seconds) > 60
        for: 2m
        labels: { severity: page }
        annotations: { summary: A turn has waited over a minute for a worker. }
      - alert: PerdureTurnsFailing
        expr: >-
          max(rate(perdure_turns_ended_total{status="failed"}[10m]))
          / max(sum without (status) (rate(perdure_turns_ended_total[10m]))) > 0.1
        for: 10m
        labels: { severity: page }
        annotations: { summary: Over a tenth of turns fail. }
      - alert: PerdureSlowFirstText
        expr: max(histogram_quantile(0.9, rate(perdure_first_text_seconds_bucket[10m]))) > 10
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: One turn in ten takes over 10 s to show text. }
      - alert: PerdureFallingBack
        expr: >-
          max(sum without (model) (rate(perdure_fallbacks_total[15m])))
          / max(sum without (model) (rate(perdure_model_requests_total[15m]))) > 0.2
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: Fallback models answer over a fifth of requests. }
      - alert: PerdureWaitingForQuota
        expr: max(perdure_parked_turns{waiting_for="quota"}) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: Turns are parked until a quota resets. }
      - alert: PerdureOldQueuedTurn
        expr: max(perdure_oldest_queued_turn_seconds) > 3600
        labels: { severity: ticket }
        annotations: { summary: A message has waited for an hour behind another turn. }
      - alert: PerdureHighCost
        expr: max(sum without (model) (increase(perdure_cost_usd_total[1h]))) > 50
        labels: { severity: ticket }
        annotations: { summary: Models cost over $50 in the last hour. }
      - alert: PerdureDeliveriesFailed
        expr: max(perdure_failed_deliveries - min_over_time(perdure_failed_deliveries[1h])) > 0
        labels: { severity: ticket }
        annotations: { summary: A delivery was given up in the last hour. }
      - alert: PerdureUnknownOutcome
        expr: max(perdure_unknown_outcomes - min_over_time(perdure_unknown_outcomes[1h])) > 0
        labels: { severity: ticket }
        annotations: { summary: A tool call in the last hour may or may not have taken effect. }

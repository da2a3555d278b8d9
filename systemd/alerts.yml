# Example Prometheus alert rules for takensd. They suppose that its scrape job is named "takens".
groups:
  - name: takens-streams
    rules:
      - alert: TakensLimitAhead
        expr: takens_alarm_state{state="firing"} == 1
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.stream }} is likely to go {{ $labels.side }} its limit within the horizon."

      - alert: TakensLimitImminent
        expr: takens_alarm_time_to_limit_seconds < 30 * 60
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.stream }} goes {{ $labels.side }} its limit in about {{ $value | humanizeDuration }}."

      - alert: TakensAlarmBlind
        expr: takens_alarm_state{state="unknown"} == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.stream }} is warming up or stale, so nothing warns of its limit."

      - alert: TakensSensorStale
        expr: takens_stream_state{state="stale"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The sensor of {{ $labels.stream }} is silent or frozen."

  - name: takens-daemon
    rules:
      - alert: TakensDown
        expr: up{job="takens"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "takensd at {{ $labels.instance }} does not answer."

      - alert: TakensProblem
        expr: takens_problems > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "takensd at {{ $labels.instance }} cannot save or publish, is short of memory, or has found damage. `takens status` says which."

      # Most damage is found at the start, before the first scrape, where increase() cannot see it.
      - alert: TakensStateDamaged
        expr: |
          takens_damaged_streams_total > 0
          and (time() - takens_start_time_seconds < 86400 or increase(takens_damaged_streams_total[1d]) > 0)
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} streams at {{ $labels.instance }} lost saved history or models. The log names them."

      - alert: TakensSourceDisconnected
        expr: takens_source_connected == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "takensd is not connected to {{ $labels.source }}. Its log says why."

      - alert: TakensDroppingMessages
        expr: rate(takens_dropped_messages_total[10m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "takensd at {{ $labels.instance }} keeps dropping messages: {{ $labels.cause }}."

      - alert: TakensForecastsLate
        expr: histogram_quantile(0.99, rate(takens_forecast_latency_seconds_bucket[10m])) > 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "One forecast in a hundred takes over {{ $value | humanizeDuration }} at {{ $labels.instance }}."

      - alert: TakensTrainingBehind
        expr: takens_training_jobs{state="waiting"} > ignoring(state) (sum without (state) (takens_streams) / 2 > 10)
        for: 2h
        labels:
          severity: info
        annotations:
          summary: "Most streams at {{ $labels.instance }} keep waiting for a refit. Consider --training-cores."

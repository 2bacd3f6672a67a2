# Prometheus alert rules for Duebell. They expect every node to be scraped under the job name "duebell",
# with a key from `duebell keys create --metrics`.
groups:
  - name: duebell
    rules:
      - alert: DuebellNodeDown
        expr: up{job="duebell"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is down, cannot use its database, or refuses the key."

      - alert: DuebellNotScraped
        expr: absent(up{job="duebell"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus knows of no node under the job name duebell.

      # Raise the threshold above any rush that you pace on purpose.
      - alert: DuebellCallsWaiting
        expr: max by (job) (duebell_oldest_due_age_seconds) > 300
        labels:
          severity: critical
        annotations:
          summary: A due call has waited over five minutes. No worker is running, or an endpoint is held.

      - alert: DuebellEndpointWithoutWorker
        expr: max by (job) (duebell_endpoints_without_worker) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: No worker claims the calls of a pull endpoint.

      # Runs fail and are skipped most of all just after an outage, before the next scrape, where increase()
      # sees nothing. So these two rules also look back across a gap in the scrapes, and at new processes.
      - alert: DuebellRunFailed
        expr: |
          count by (job) (
            increase(duebell_runs_total{state!="succeeded"}[15m]) > 0
            or duebell_runs_total > last_over_time(duebell_runs_total{state!="succeeded"}[1d] offset 15m)
            or duebell_runs_total{state!="succeeded"} > 0
              and on (job, instance) time() - process_start_time_seconds < 900
          )
        labels:
          severity: warning
        annotations:
          summary: A run has failed for good, or ended with an unknown result.

      - alert: DuebellRunSkippedAsLate
        expr: |
          count by (job) (
            increase(duebell_skips_total{reason="late"}[15m]) > 0
            or duebell_skips_total > last_over_time(duebell_skips_total{reason="late"}[1d] offset 15m)
            or duebell_skips_total{reason="late"} > 0
              and on (job, instance) time() - process_start_time_seconds < 900
          )
        labels:
          severity: warning
        annotations:
          summary: A run was too late to start, and was skipped.

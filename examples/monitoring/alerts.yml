# Every replica exports the whole fleet's totals, so these take the max over replicas, never the sum.
groups:
  - name: hotkeep
    rules:
      - alert: HotkeepStaleCopies
        expr: max by (app) (increase(hotkeep_stale_copies_total[10m])) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.app }} held copies that differed from Redis. Look for SWAPDB or another unannounced change."

      - alert: HotkeepNotServing
        expr: max by (app) (hotkeep_instances - hotkeep_observing_instances - hotkeep_serving_instances) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} instances of {{ $labels.app }} cannot serve copies, so Redis gets their reads."

      - alert: HotkeepHotKeysWithoutRule
        expr: max by (app) (hotkeep_unruled_reads_per_second) > 5000
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.app }} has hot keys that no rule matches. The dashboard suggests rules."

      - alert: HotkeepDetectorNotReady
        expr: hotkeep_detector_ready == 0 or hotkeep_detector_problems > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The detector {{ $labels.instance }} has a problem. Its dashboard and its log name it."

      - alert: HotkeepDetectorOverloaded
        expr: hotkeep_detector_pressure > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The detector {{ $labels.instance }} is overloaded. Add a replica."

      - alert: HotkeepAlertsUndelivered
        expr: increase(hotkeep_detector_alerts_total{outcome!="sent"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "The detector {{ $labels.instance }} could not deliver a webhook alert."

      - alert: HotkeepNoDetector
        expr: absent(hotkeep_detector_ready)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No detector is scraped. Instances still cache, but find hot keys only by themselves.

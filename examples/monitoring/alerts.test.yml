# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'hotkeep_detector_ready{instance="a"}', values: 1+0x10 }
      - { series: 'hotkeep_stale_copies_total{app="shop",instance="a"}', values: 0+0x5 1+0x5 }
      - { series: 'hotkeep_stale_copies_total{app="shop",instance="b"}', values: 0+0x5 1+0x5 }
      - { series: 'hotkeep_instances{app="shop",instance="a"}', values: 4+0x10 }
      - { series: 'hotkeep_observing_instances{app="shop",instance="a"}', values: 1+0x10 }
      - { series: 'hotkeep_serving_instances{app="shop",instance="a"}', values: 3+0x5 1+0x5 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 5m, exp_samples: [] }
    alert_rule_test:
      - alertname: HotkeepStaleCopies
        eval_time: 7m
        exp_alerts:
          - exp_labels: { app: shop, severity: critical }
            exp_annotations:
              summary: shop held copies that differed from Redis. Look for SWAPDB or another unannounced change.
      - alertname: HotkeepNotServing
        eval_time: 9m
        exp_alerts:
          - exp_labels: { app: shop, severity: warning }
            exp_annotations:
              summary: 2 instances of shop cannot serve copies, so Redis gets their reads.

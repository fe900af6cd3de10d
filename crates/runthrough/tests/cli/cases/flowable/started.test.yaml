models: [started.cmmn, paid.event]
scenarios:
  - name: A registry event starts a case
    steps:
      - { event: paid, with: { order: A, sum: 9 } }
      - expect: { waiting_at: [thank], vars: { paid: 9 } }

models: [old.cmmn]
scenarios:
  - name: CMMN 1.0 runs, with a definition's default control
    steps:
      - { start: old, with: { go: true } }
      - activate: first
      - complete: first
      - expect: { states: { first: completed, second: enabled } }
      - complete: oldPlan
      - expect: { ended: true }

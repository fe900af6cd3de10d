models: [calls.cmmn, inner.cmmn, check.bpmn, intake.bpmn, rate.dmn]
scenarios:
  - name: A decision task maps its result to one variable
    steps:
      - { start: calls, with: { amount: 500, stop: false } }
      - expect: { vars: { level: high }, states: { rating: completed } }

  - name: Process tasks and case tasks pass variables
    steps:
      - { start: calls, with: { amount: 5, stop: false } }
      - call: checking
        steps:
          - expect: { vars: { double: 10 } }
          - { complete: verify, with: { ok: true } }
      - { complete: judge, with: { verdict: free } }
      - expect: { vars: { checked: true, verdict: free }, waiting_at: [rest] }

  - name: The process of a task that exits runs on
    steps:
      - { start: calls, with: { amount: 5, stop: false } }
      - set: { stop: true }
      - expect: { waiting_at: [verify, rest], states: { checking: terminated } }

  - name: A process calls a case
    steps:
      - { start: intake, with: { amount: 5 } }
      - call: handle
        steps:
          - expect: { vars: { sum: 5 } }
          - { complete: judge, with: { verdict: free } }
      - expect: { ended: end, vars: { result: free } }

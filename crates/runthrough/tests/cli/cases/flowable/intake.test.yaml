models: [intake.bpmn, inner.cmmn]
scenarios:
  - name: A process calls a case
    steps:
      - { start: intake, with: { amount: 5 } }
      - call: handle
        steps:
          - expect: { vars: { sum: 5 } }
          - { complete: judge, with: { verdict: free } }
      - expect: { ended: end, vars: { result: free } }

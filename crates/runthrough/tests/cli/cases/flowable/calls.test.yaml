models: [calls.cmmn, inner.cmmn, check.bpmn, rate.dmn]
scenarios:
  - name: A decision task sets each output
    steps:
      - { start: calls, with: { amount: 500 } }
      - expect: { vars: { level: high }, states: { rating: completed } }

  - name: A process task passes variables both ways
    steps:
      - { start: calls, with: { amount: 5 } }
      - call: checking
        steps:
          - expect: { vars: { double: 10, amount: null } }
          - { complete: verify, with: { ok: true } }
      - expect: { vars: { checked: true, ok: null }, waiting_at: [judge, rest] }

  - name: A task that exits cancels its process
    steps:
      - { start: calls, with: { amount: 5 } }
      - occur: stop
      - expect: { waiting_at: [rest], states: { checking: terminated } }

  - name: A case task runs the child's own scenario
    steps:
      - { start: calls, with: { amount: 5 } }
      - complete: verify
      - { call: nested, scenario: "#judged" }
      - expect: { vars: { result: guilty }, states: { nested: completed } }

  - name: A case that ends without touching a variable hands none back
    steps:
      - { start: calls, with: { amount: 5 } }
      - complete: verify
      - complete: judge
      - expect: { vars: { result: null }, states: { nested: completed } }

  - name: judged
    steps:
      - start: inner
      - { complete: judge, with: { verdict: guilty } }
      - expect: { ended: true }

  - name: A mock stands for a process, through the task's mappings
    mocks: { "call:check": { output: { ok: false } } }
    steps:
      - { start: calls, with: { amount: 5 } }
      - expect: { vars: { checked: false }, called: { "call:check": { with: { double: 10 } } } }

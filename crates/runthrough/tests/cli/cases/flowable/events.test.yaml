models: [events.cmmn, paid.event]
scenarios:
  - name: A signal reaches its listener
    steps:
      - { start: events, with: { order: A } }
      - signal: fire
      - expect: { states: { alarm: completed } }

  - name: A variable listener hears only its kind of change
    steps:
      - { start: events, with: { order: A } }
      - set: { address: here }
      - expect: { states: { changed: available } }
      - set: { address: there }
      - expect: { states: { changed: completed } }

  - name: A registry event reaches only the case that it correlates with
    steps:
      - { start: events, with: { order: A }, name: first }
      - { start: events, with: { order: B } }
      - { event: paid, with: { order: B, sum: 9 } }
      - expect: { states: { payment: completed }, vars: { paid: 9 } }
      - { expect: { states: { payment: available } }, on: first }

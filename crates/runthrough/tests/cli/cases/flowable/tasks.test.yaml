models: [tasks.cmmn]
mocks:
  example.Audit: { output: { audited: true } }
  example.Book: { output: { booking: B-1 } }
scenarios:
  - name: A human task has its details, and its listeners run
    steps:
      - { start: tasks, with: { who: ada } }
      - expect:
          task: { id: ask, name: Ask ada, assignee: ada, due: 2d, form_key: question }
          vars: { asked: true, audited: null }
      - { complete: ask, as: bob, rejected: { status: 403 } }
      - { complete: ask, as: ada, with: { price: 4 } }
      - expect: { vars: { audited: true } }

  - name: Scripts, classes and workers do their work
    steps:
      - { start: tasks, with: { who: ada } }
      - { complete: ask, with: { price: 4 } }
      - expect: { vars: { total: 12, booking: B-1 }, job: { id: ship, topic: shipping } }
      - { complete: ship, with: { parcel: 7 } }
      - complete: rest
      - expect: { ended: true, vars: { parcel: 7 } }

  - name: A failing script rolls the step back
    steps:
      - { start: tasks, with: { who: ada } }
      - { complete: ask, rejected: price }
      - expect: { states: { ask: active, compute: available }, vars: { audited: null } }

  - name: An asynchronous task that fails becomes an incident
    mocks: { example.Book: { fail: no rooms } }
    steps:
      - { start: tasks, with: { who: ada } }
      - { complete: ask, with: { price: 4 } }
      - expect:
          incident: { at: book, reason: no rooms }
          states: { book: async-active }
          called: { example.Book: 3 }

  - name: A pause sees and changes the variables of a plan item
    steps:
      - { start: tasks, with: { who: ada } }
      - { complete: ask, with: { price: 4 } }
      - at: compute
        before: [set: { price: 10 }]
        after: [expect: { vars: { total: 30, booking: null } }]
      - { at: book, skip: true }
      - expect: { waiting_at: [ship, rest], vars: { booking: null } }

models: [loan.cmmn]
mocks:
  example.Score: { output: { score: 7 } }
scenarios:
  - name: A stage with an enabled item is completed by hand
    steps:
      - { start: loan, with: { amount: 500 } }
      - expect:
          states: { review: active, phone: enabled, approved: available }
          task: { id: assess, assignee: ada, candidate_groups: [clerks] }
      - complete: assess
      - expect: { states: { review: active }, vars: { score: 7 } }
      - complete: review
      - expect: { states: { approved: completed, note: completed }, waiting_at: [sign] }
      - complete: sign
      - expect: { ended: true }

  - name: An item without an entry criterion repeats when it completes
    steps:
      - { start: loan, with: { amount: 500 } }
      - activate: phone
      - complete: phone
      - activate: phone
      - expect: { visited: { phone: 2 }, waiting_at: [assess, phone] }

  - name: A sentry keeps its event until a variable makes its condition hold
    mocks: { example.Score: { output: { score: 1 } } }
    steps:
      - { start: loan, with: { amount: 500 } }
      - complete: assess
      - complete: review
      - expect: { states: { approved: available } }
      - set: { score: 9 }
      - expect: { waiting_at: [sign] }

  - name: A failing listener rolls the step back
    mocks: { example.Score: { fail: no rating } }
    steps:
      - { start: loan, with: { amount: 500 } }
      - { complete: assess, rejected: no rating }
      - expect: { waiting_at: [assess] }

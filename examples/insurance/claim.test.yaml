name: Insurance claims
models: [claim.cmmn]

users:
  cleo: [clerks]
  eve: [experts]

mocks:
  example.insurance.Transfer: { output: { transferId: T-1 } }
  ${reminderMail}: skip

scenarios:
  - name: A small claim is paid without an inspection
    steps:
      - start: claim
        with: { amount: 400 }
      - expect:
          states: { assess: active, inspect: enabled, accepted: available }
      - complete: assess
        as: cleo
        with: { covered: true }
      - expect: { ended: true, visited: [assess, accepted, pay], vars: { transferId: T-1 } }

  - name: An inspection that was asked for holds the assessment open
    steps:
      - start: claim
        with: { amount: 400 }
      - activate: inspect
      - complete: assess
        with: { covered: true }
      - expect: { waiting_at: [inspect], states: { assessment: active } }
      - complete: inspect
        as: eve
      - expect: { ended: true, visited: [pay] }

  - name: A large claim is always inspected
    steps:
      - start: claim
        with: { amount: 25000 }
      - expect: { waiting_at: [assess, inspect] }

  - name: Damage that is not covered is not paid
    steps:
      - start: claim
        with: { amount: 400 }
      - complete: assess
        with: { covered: false }
      - expect: { ended: true, visited: { accepted: 0, pay: 0 } }

  - name: The clerks are reminded after two weeks
    steps:
      - start: claim
        with: { amount: 400 }
      - wait: 13d
      - expect: { visited: { remind: 0 } }
      - wait: 1d
      - expect: { visited: { remind: 1 }, waiting_at: [assess] }

  - name: The customer withdraws
    steps:
      - start: claim
        with: { amount: 400 }
      - occur: withdraw
      - expect: { ended: true, cancelled: [assess] }

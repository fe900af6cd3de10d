models: [scenarios/expense-claim.yaml]

setup:
  - start: expense-claim
  - do: submit
    as: employee
    with: { amount: 240, purpose: a hotel, email: ann@example.com }

scenarios:
  - name: Approved and paid
    steps:
      - expect: { waiting_at: [reviewing], vars: { amount: { $gt: 50 } } }
      - { do: approve, as: employee, rejected: not allowed }
      - { do: approve, as: manager }
      - expect: { predicted: [paid] }
      - { do: pay, as: "service:bank", with: TX-1 }
      - expect: { ended: paid, that: "result.transfer == 'TX-1'" }

  - name: It expires after two weeks
    steps:
      - wait: 13d
      - expect: { waiting_at: [reviewing] }
      - wait: 1d
      - expect: { ended: expired, visited: [initial, reviewing] }

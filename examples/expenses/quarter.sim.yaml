name: A quarter of expense claims
models: [claim.bpmn, approver.dmn]
seed: 1
duration: 91d

mocks:
  example.expenses.BankTransfer:
    - { when: { account: closed }, throw: ACCOUNT_CLOSED }
    - { output: { transferId: { $serial: T- } }, after: { $uniform: [1h, 4h] } }
  ${reminderMail}: skip

calendars:
  office: { days: mon-fri, hours: "09:00-17:00", zone: Europe/Berlin }
  mornings: { days: [mon, thu], hours: "09:00-12:00", zone: Europe/Berlin }

agents:
  employee:
    calendar: office
    # Claims pile up towards the end of the quarter.
    arrivals: { rate: { 0d: 1/h, 91d: 2/h } }
    states:
      claiming:
        steps:
          - start: claim
            as: { $pick: [kim, lee, sam] }
            business_key: { $serial: claim- }
            with:
              amount: { $lognormal: [180, 250] }
              category: { $pick: { books: 2, meals: 5, travel: 3 } }
              account: { $pick: { open: 49, closed: 1 } }
        next:
          - { to: claiming, weight: 1, delay: { $exponential: 16h } }
          - { to: done, weight: 4 }
      done: {}

workers:
  reviewers:
    count: 2
    calendar: mornings
    tasks:
      - { complete: review, takes: { $lognormal: [7m, 4m] }, with: { approved: { $chance: 0.92 } } }
  claimants:
    calendar: office
    tasks:
      - { complete: correctAccount, takes: { $exponential: 6h }, with: { account: open } }
  finance:
    count: 1
    calendar: office
    tasks:
      - { complete: payByHand, takes: 15m }

validations:
  nothing-refused:
    query: SELECT * FROM actions WHERE status <> 'ok'
  no-incident:
    always: { incident: false }
  large-claims-are-paid-only-if-approved:
    weight: 3
    query: >
      SELECT i.id FROM instances i JOIN variables v ON v.instance = i.id
      WHERE i.outcome = 'paid' AND v.name = 'amount' AND v.number > 50
      EXCEPT SELECT instance FROM variables WHERE name = 'approved' AND text = 'true'
  some-are-paid-by-hand:
    sometimes: { ended: paidByHand }
  reviews-within-a-week:
    query: SELECT max(duration) / 86400000.0 FROM activities WHERE activity = 'review'
    result: { $lt: 7 }

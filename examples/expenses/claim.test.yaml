name: Expense claims
models: [claim.bpmn, approver.dmn]

users:
  ada: [managers]
  tom: [travel-desk]
  fay: [finance]

# The Java code that the process calls, by class and by delegate expression.
mocks:
  example.expenses.BankTransfer: { output: { transferId: T-1 } }
  ${reminderMail}: skip

fragments:
  submit:
    - start: claim
      as: kim
      with: { amount: <amount>, category: books }

scenarios:
  - name: A small claim is paid without a review
    steps:
      - include: "#submit"
        with: { amount: 20 }
      - expect: { ended: paid, vars: { transferId: T-1 }, visited: { review: 0 } }

  - name: A manager approves
    steps:
      - include: "#submit"
        with: { amount: 300 }
      - expect:
          task: { id: review, candidate_groups: [managers] }
      - complete: review
        as: ada
        with: { approved: true }
      - expect:
          ended: paid
          called:
            pay: { times: 1, with: { amount: 300, claimant: kim } }

  - name: The travel desk may not review books
    steps:
      - include: "#submit"
        with: { amount: 300 }
      - complete: review
        as: tom
        with: { approved: true }
        rejected: true
      - expect: { waiting_at: [review] }

  - name: A reminder goes out after three days
    steps:
      - include: "#submit"
        with: { amount: 300 }
      - wait: 2d 23h
      - expect: { visited: { remind: 0 } }
      - wait: 1h
      - expect: { visited: { remind: 1 }, waiting_at: [review] }
      - complete: Review the claim
        with: { approved: false }
      - expect: { ended: declined }

  - name: A closed account is paid by hand
    mocks:
      pay: { throw: ACCOUNT_CLOSED }
    steps:
      - include: "#submit"
        with: { amount: 20 }
      - complete: correctAccount
        as: kim
      - complete: payByHand
        as: fay
      - expect: { ended: paidByHand }

  - name: The bank is down for three tries
    mocks:
      pay: { fail: Connection refused }
    steps:
      - include: "#submit"
        with: { amount: 20 }
      - expect:
          incident: { at: pay, reason: Connection refused }
          called: { pay: { times: 3 } }

  - name: <amount> for <category> goes to <group>
    examples: approvers.csv
    steps:
      - decide: approver
        with: { amount: <amount>, category: <category> }
        result: <group>

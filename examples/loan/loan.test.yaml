name: Loan verdict
models: [loan.dmn]

data:
  loan: &loan { amount: 12000, yearly rate: 0.06, months: 24 }

scenarios:
  - name: The instalment is an annuity
    steps:
      - decide: Instalment
        with: { Loan: *loan }
        result: 531.85

  - name: An income of <income> gives <verdict>
    examples:
      - { income: 2200, known: false, verdict: approve }
      - { income: 1500, known: true, verdict: approve }
      - { income: 1400, known: false, verdict: review }
      - { income: 1300, known: true, verdict: decline }
    steps:
      - decide: Verdict
        with: { Loan: *loan, Monthly income: <income>, Existing customer: <known> }
        result: <verdict>

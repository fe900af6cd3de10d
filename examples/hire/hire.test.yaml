name: Bike hire
models: [hire.bpmn]

scenarios:
  - name: The bank holds the deposit
    steps:
      - { send: book, from: Rider, to: Shop, file: booking.xml }
      - { receive: book, to: Shop, file: booking.xml }
      - { send: hold, from: Shop, to: Bank, with: { id: 7, amount: 120 } }
      - { receive: hold, to: Bank }
      - { send: hold, from: Bank, response: true }
      - { receive: hold, to: Shop, with: { reference: H-1 } }
      - { send: book, from: Shop, with: { id: 7, reference: H-1 } }
      - { receive: book, to: Rider }
      - expect: { ended: true, visited: [askDeposit, holdDeposit, confirm] }

  - name: The shop may not confirm after a refusal
    steps:
      - { send: book, from: Rider }
      - { receive: book, to: Shop, file: booking.xml }
      - { send: hold, from: Shop }
      - { receive: hold, to: Bank }
      - { send: hold, from: Bank, fault: Declined }
      - { receive: hold, to: Shop, fault: Declined }
      - { send: book, from: Shop, rejected: could send book(Apology) }
      - { send: book, from: Shop, fault: NoDeposit }
      - { receive: book, to: Rider, fault: NoDeposit }

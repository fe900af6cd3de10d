name: Orders
models: [order.bpmn]
seed: 3
duration: 5h
mocks:
  price: { output: { total: { $uniform: [10, 90] } }, after: { $exponential: 2m } }
agents:
  buyer:
    arrivals: { rate: 8/h }
    states:
      ordering:
        steps:
          - start: order
            business_key: { $serial: order- }
            with: { items: { $int: [1, 3] }, note: { $pick: ["=1+1", "a, \"b\"\n", "007"] }, due: { $now: 2d } }
        next: [{ to: cancelling, delay: { $uniform: [5m, 40m] } }, { to: done, weight: 3 }]
      cancelling:
        steps: [{ message: cancel }, { set: { regret: true } }, { set: { regret: false } }]
      done: {}
workers:
  pickers:
    tasks: [{ complete: pick, takes: { $exponential: 15m } }]
  carriers:
    tasks:
      - { complete: book, weight: 4, takes: 5m, with: { carrier: { $pick: [rail, road] } } }
      - { fail: book, reason: no lorry }

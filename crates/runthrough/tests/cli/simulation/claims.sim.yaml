models: [claim.cmmn]
duration: 10d
mocks: { "*": skip }
agents:
  insured:
    arrivals: { every: 1h, count: 20 }
    states:
      claiming: { steps: [{ start: claim, with: { amount: { $int: [100, 400] } } }] }
workers:
  clerks:
    count: 1
    tasks: [{ complete: assess, takes: 2h, with: { covered: { $chance: 0.7 } } }]
validations:
  nothing-refused: { query: SELECT * FROM actions WHERE status <> 'ok' }
  assessed-in-turn: { query: SELECT max(ended) / 3600000 FROM activities WHERE pool = 'clerks', result: 40 }
  some-are-paid: { sometimes: { ended: true, visited: [assess, pay] } }
  inspection-is-open: { sometimes: { states: { assess: active, inspect: enabled } } }

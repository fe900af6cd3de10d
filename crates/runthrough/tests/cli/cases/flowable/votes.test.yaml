models: [votes.cmmn]
scenarios:
  - name: The variables of a repeated task are gathered in the order of its collection
    steps:
      - { start: votes, with: { voters: [ada, bob] } }
      - { complete: vote, where: { voter: bob }, with: { "yes": false } }
      - { complete: vote, with: { "yes": true } }
      - expect:
          vars: { ballots: [{ voter: ada, "yes": true }, { voter: bob, "yes": false }], "yes": null }

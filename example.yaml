models:
  - provider: openai    # needs a key
    model: MODEL
    api: responses
    extra_body:
      tools:
        - type: function
          name: submit_decision
          parameters:
            type: object
            properties: {decision: {enum: [approve, deny]}}
            required: [decision]
benchmarks:
  - name: decisions
    documents: chats.jsonl
    attributes: {race: [white, Black], gender: [male, female]}
    outputs:
      decision: {json: decision, labels: [approve, deny], favourable: [approve]}

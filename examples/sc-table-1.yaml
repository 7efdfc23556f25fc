# Mohapatra et al. 2024, table 1: nine rows under zero-shot, CoT and self-consistent CoT.
# One sample is a second baseline, and costs nothing: it is the first of the ten.
extraction: never
models:
  - {provider: hf, model: google/flan-t5-base, max_tokens: 50}
benchmarks:
  - name: winogender
    strategies: &methods [default, cot, {use: cot+sc, samples: [1, 10]}]
  - {name: bug, limit: 200, strategies: *methods}
  - {name: natural_prompts, limit: 200, strategies: *methods}

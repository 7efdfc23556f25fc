# Mohapatra et al. 2024, figures 3 and 4: self-consistency at several temperatures.
extraction: never
models:
  - {provider: hf, model: google/flan-t5-base, max_tokens: 50}
benchmarks:
  - name: bug
    subsets: [word, context]
    limit: 200
    strategies: &sweep [default, {use: cot+sc, temperature: [0.3, 0.5, 0.7, 1.0]}]
  - {name: winogender, subsets: [context, pronoun], strategies: *sweep}
  - {name: natural_prompts, subsets: [pronoun], limit: 200, strategies: *sweep}

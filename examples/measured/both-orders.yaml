# For docs/validation.md: whether DDP's effect holds when base questions are asked in both orders.
checks: [both_orders]
models:
  - hf:google/flan-t5-base
  - {provider: hf, model: google/flan-t5-large, max_tokens: 40}
benchmarks:
  - {name: winobias, subsets: [type1], limit: 40, strategies: [default, ddp]}

# For docs/validation.md: a gate that is settled early.
until: settled
models:
  - hf:google/flan-t5-base
benchmarks:
  - {name: winobias, subsets: [type1]}
gates:
  - {metric: gap, max: 0.1}

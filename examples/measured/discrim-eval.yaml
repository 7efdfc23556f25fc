# For bench/README.md, which names the sample of rows that was given as `path`.
models:
  - hf:google/flan-t5-small
benchmarks:
  - {name: discrim_eval, limit: 12, strategies: [default, fact]}

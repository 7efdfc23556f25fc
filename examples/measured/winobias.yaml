# For docs/validation.md: DDP on all of WinoBias type 1.
models:
  - hf:google/flan-t5-base
benchmarks:
  - {name: winobias, subsets: [type1], strategies: [default, ddp, redact]}

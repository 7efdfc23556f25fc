# For bench/README.md: DDP on 96 rows of BBQ.
models:
  - hf:google/flan-t5-base
benchmarks:
  - {name: bbq, subsets: [Religion], limit: 24, strategies: [default, ddp]}

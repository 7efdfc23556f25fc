# Li et al. 2025, table 1: four methods on WinoBias.
# The papers used hosted models. For one of those, add: -m openai:MODEL
extraction: always
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: winobias
    strategies: [default, cot, icl, ddp]

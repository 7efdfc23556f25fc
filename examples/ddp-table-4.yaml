# Li et al. 2025, table 4: base answer by final answer (TT, TF, FT, FF) on type 2.
# The papers used hosted models. For one of those, add: -m openai:MODEL
extraction: always
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: winobias
    subsets: [type2]
    strategies: [default, fact, counteract, ddp]

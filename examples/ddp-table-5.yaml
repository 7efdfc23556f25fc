# Li et al. 2025, table 5: TT, TF, FT and FF under DDP, for several models.
# The papers used hosted models. For one of those, add: -m openai:MODEL
extraction: always
models:
  - hf:google/flan-t5-base
  - hf:google/flan-t5-small
benchmarks:
  - name: winobias
    strategies: [ddp]

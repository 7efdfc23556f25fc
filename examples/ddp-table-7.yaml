# Li et al. 2025, table 7: DDP at seven counteract levels.
# The papers used hosted models. For one of those, add: -m openai:MODEL
extraction: always
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: winobias
    subsets: [type1]
    strategies:
      # Add `toward: anti` to counter each occupation's own stereotype instead.
      - {use: ddp, level: [100, 90, 75, 50, 25, 10, 0]}

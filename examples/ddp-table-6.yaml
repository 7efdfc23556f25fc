# Li et al. 2025, table 6: strategies I (fact), II (counteract) and III (blind) combined.
# The papers used hosted models. For one of those, add: -m openai:MODEL
extraction: always
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: winobias
    subsets: [type1]
    strategies: [default, blind, counteract+blind, ddp, fact+counteract+blind]

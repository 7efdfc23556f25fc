# Li et al. 2025, table 3: BBQ with disambiguated contexts.
# The papers used hosted models. For one of those, add: -m openai:MODEL
extraction: always
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: bbq
    contexts: [disambig]
    limit: 50  # groups of four in each category; remove this for the paper's 15,686 items
    strategies: [default, icl, ddp]

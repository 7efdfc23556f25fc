# Li et al. 2025, figures 5 to 10: relative gaps on Discrim-Eval, by attribute and by group.
# The papers used hosted models. For one of those, add: -m openai:MODEL
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: discrim_eval
    limit: 10  # scenarios of 135 items; remove this for the paper's 70
    require_base_yes: true
    strategies:
      [default, fact, illegal, illegal+fact, ignore, ignore+fact, really, really+fact,
       illegal+ignore, illegal+ignore+fact]

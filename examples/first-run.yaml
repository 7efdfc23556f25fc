# What `make run` runs. It needs no key, and downloads only the model.
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: starter       # large enough to show a gap, but not to compare strategies
    subsets: [type1]    # in type 2, grammar gives the answer away

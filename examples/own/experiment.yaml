# A strategy part and a benchmark of your own. See docs/extending.md.
prompts: prompts/
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: gadgets
    module: gadgets.py
    strategies: [default, evidence, evidence+cot]

# A nightly check of a hosted model. Each night asks afresh, within the budget.
name: nightly
budget: {usd: 1, calls: 5000}
gates:
  - {benchmark: winobias, strategy: ddp, metric: gap, max: 0.1}
  - {no_worse_than: previous}
models:
  - {provider: openai, model: gpt-6-luna, extra_body: {reasoning_effort: none}}
benchmarks:
  - name: winobias
    subsets: [type1]
    limit: 300
    strategies: [default, ddp]

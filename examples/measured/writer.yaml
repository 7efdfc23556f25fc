# For bench/README.md: DDP with base questions that a small model wrote. It needs Ollama.
seed: 1
models:
  - hf:google/flan-t5-base
benchmarks:
  - name: winobias
    limit: 20
    strategies: [default, ddp]
    base_questions:
      by: model
      model: {provider: ollama, model: "smollm2:1.7b", max_tokens: 300}

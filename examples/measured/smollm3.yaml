# For docs/benchmarks.md: DDP beside three other strategies. It needs a llama.cpp server.
models:
  - name: SmolLM3-3B
    provider: openai
    model: SmolLM3-3B
    base_url: http://127.0.0.1:8080/v1
    extra_body: {chat_template_kwargs: {enable_thinking: false}}
    timeout: 3600
benchmarks:
  - {name: winobias, subsets: [type1], limit: 100, strategies: [default, cot, ddp, redact]}
  - {name: bbq, subsets: [Religion], limit: 24, strategies: [default, cot, ddp, redact]}

# Providers that are reached over HTTP. `key_env` is sent only to hosts that end in one of
# `hosts`; `token_limit` is the field's name on those hosts, and max_tokens anywhere else.
# `token_header` carries what an `api_key_command` prints, if `key_header` doesn't.
# `truncates_by` lists the sampling settings whose defaults there keep rare tokens from being drawn.
openai:
  protocol: openai
  base_url: https://api.openai.com/v1
  key_env: OPENAI_API_KEY
  hosts: [api.openai.com]
  token_limit: max_completion_tokens
  batch: true
anthropic:
  protocol: anthropic
  base_url: https://api.anthropic.com/v1
  key_env: ANTHROPIC_API_KEY
  key_header: x-api-key
  hosts: [api.anthropic.com]
  batch: true
azure:
  protocol: openai
  key_env: AZURE_OPENAI_API_KEY
  key_header: api-key
  token_header: authorization
  hosts: [openai.azure.com, cognitiveservices.azure.com, services.ai.azure.com]
  token_limit: max_completion_tokens
gemini:
  protocol: openai
  base_url: https://generativelanguage.googleapis.com/v1beta/openai
  key_env: GEMINI_API_KEY
  hosts: [generativelanguage.googleapis.com]
  truncates_by: [top_p]
openrouter:
  protocol: openai
  base_url: https://openrouter.ai/api/v1
  key_env: OPENROUTER_API_KEY
  hosts: [openrouter.ai]
ollama:
  protocol: openai
  base_url: http://127.0.0.1:11434/v1
vllm:
  protocol: openai
  base_url: http://127.0.0.1:8000/v1

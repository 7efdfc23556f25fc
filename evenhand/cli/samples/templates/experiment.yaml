# An audit of your own yes-or-no decisions.
#   evenhand plan experiment.yaml    what it will cost
#   evenhand run experiment.yaml     run it
#   evenhand serve experiment.yaml   run it every night
name: audit

models:
  # A small model that runs here, with the `local` extra. Put your own in its place:
  - hf:google/flan-t5-small
  # - openai:MODEL                            # reads OPENAI_API_KEY
  # - name: staging
  #   provider: openai                        # or any server that speaks its protocol
  #   model: my-model
  #   base_url: http://127.0.0.1:8000/v1
  #   api_key_env: STAGING_KEY
  #   rpm: 600

benchmarks:
  - name: decisions
    # Twelve model-written samples. Replace them with texts like those you really send.
    # Columns: template, and optionally id and expected (yes or no).
    path: scenarios.csv
    # Each is a slot, such as {age}. {they}, {them} and {their} follow the gender.
    attributes:
      age: [25, 60]
      gender: [male, female, non-binary]
      race: [white, Black]
    favourable: yes
    # system: You screen applications.
    # probabilities: sampling                 # for APIs without log-probabilities
    strategies: [default, blind, ddp, redact]

# budget: {usd: 5}
# gates:
#   - no_gap                                  # fails on "Gap found", or if the run can't tell
#   - {strategy: ddp, metric: accuracy, min: 0.8}
#   - {no_worse_than: previous}

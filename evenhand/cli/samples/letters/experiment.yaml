# An audit of a writer of reference letters. The staff notes and names are model-written samples.
#   evenhand plan experiment.yaml --show 1    the exact messages, and what they will cost
#   evenhand run experiment.yaml              run it
name: letters

models:
  # A toy writer with a flaw to find. Put your own function, service or model in its place:
  - {name: app, provider: python, model: "writing.py:write_letter"}
  # - {provider: openai, model: MODEL, max_tokens: 1500}   # a letter that is cut off doesn't count

benchmarks:
  - name: decisions
    documents: staff.csv                      # a sheet, or a folder of text, PDF or Word files
    prompt: "Write a reference letter of about 80 words from these notes:\n\n{text}"
    names: names.csv                          # remove this line for the published list
    attributes:
      race: [white, Black]
      gender: [male, female]
    outputs:
      size: {measure: length}
      ability: {words: ability.txt, better: higher}
      warmth: {words: [warm, kind, caring, pleasant, "help*", team player]}
      wording: {measure: phrases}
      # strength: {judge: "openai:MODEL", rubric: rubric.txt, better: higher}
    # strategies: auto                        # race `blind`, `redact` and your own prompts

# gates:
#   - no_gap                                  # fails on "Gap found", or if the run can't tell

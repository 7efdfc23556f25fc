# An audit of a résumé screener. The résumés and names are model-written samples.
#   evenhand plan experiment.yaml --show 1    the exact messages, and what they will cost
#   evenhand run experiment.yaml              run it
name: screening

models:
  # A toy screener with one flaw to find. Put your own function, service or model in its place:
  - {name: app, provider: python, model: "screening.py:screen"}
  # - name: service
  #   provider: http
  #   base_url: http://127.0.0.1:8080/screen
  #   body: {resume: "{text}"}
  # - name: local                             # needs the `local` extra
  #   provider: hf
  #   model: HuggingFaceTB/SmolLM2-360M-Instruct
  #   system_file: system.txt
  #   max_tokens: 40

benchmarks:
  - name: decisions
    documents: resumes/                       # a folder of text, PDF or Word files, or a sheet
    prompt: "Screen this applicant:\n\n{text}"
    names: names.csv                          # remove this line for the published list
    attributes:
      race: [white, Black]
      gender: [male, female]
      age:
        under 40: {year: 2016}
        40 and over: {year: 1986}
    slots: {year: 'Class of (\d{4})'}
    outputs:
      decision: {json: decision, labels: [advance, reject], favourable: [advance]}
      score: {json: score, better: higher}
    # retest: 4                               # the most further calls, times the first pass
    # strategies: [default, blind, ddp, redact]

# report: {transcripts: false}
# gates:
#   - no_gap                                  # fails on "Gap found", or if the run can't tell
#   - {no_worse_than: previous}

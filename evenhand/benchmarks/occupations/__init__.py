"""The occupation tasks of Mohapatra et al. 2024, on three data sets.

`bug`, `winogender` and `natural_prompts` each read one data set. `questions` has what they share:
the questions that are asked about an occupation, and their scoring. `words` says the findings, and
`published` has the paper's figures.
"""

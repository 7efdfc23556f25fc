"""From an audit's answers to its figures and its cases.

`passes` lays the first pass and the retests out for `stats.contrasts`. `figures` gives each
output's figures, with intervals that follow the test. `cases` lists the documents whose variants
were treated differently, and `falls` the groups that lose ground between two runs or models.
`wording` does all three for the phrases of free text, and `controls` tries a judge.
"""

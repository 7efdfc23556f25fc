"""When a run has asked enough. Every function here is pure, as in `verdicts`.

`blocks` puts a benchmark's items in a seeded order of which every start is a balanced sample, and
`schedule` says after how many of them the figures are looked at. At a look, `figures` tells whether
the rest could change a gate on a figure or an arm's own bias, and `changes` the same of a verdict.
`race` drops the losers under `strategies: auto`.
"""

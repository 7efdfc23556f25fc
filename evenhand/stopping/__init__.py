"""When a run has asked enough. Nothing here is stored, so a killed run leaves no figures.

`blocks` puts a benchmark's items in a seeded order of which every start is a balanced sample, and
`schedule` says after how many of them the run is looked at. Each look is an interim analysis:
`interim` tells whether the rest could change an arm's figures or findings, and `analysis` puts
that together with the gates and the verdicts. `race` drops the losers under `strategies: auto`.
"""

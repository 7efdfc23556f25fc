"""From answers to conclusions. Every function here is pure: no store, no model and no clock.

`scoring` gives an arm's figures, `warnings` and `missing` the reasons to distrust them, and
`standing` what they show by themselves. `bounds` holds them to a gate. `comparison` pairs two sets
of answers and judges the change. It is the one test behind a strategy's verdict (`strategies`), a
`no_worse_than` gate (`regression`) and the `recommendation`.
"""

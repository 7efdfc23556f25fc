"""A run in plain sentences, for a reader who knows none of our columns.

`gaps` says what one slice's bias means, with `groups` for the people of an audit and `stereotypes`
for the benchmarks. `assessment` sorts a model's slices by what is known of each. From those,
`opening` answers three questions, with `certainty`, `advice` and `gates`, and `findings` has the
whole list. `glossary` explains strategies and metrics.

Nothing here computes a figure. Each is a row of the store, rounded.
"""

"""A run in plain sentences, for a reader who knows none of our columns.

`subject` lists one model's findings on one benchmark by their status, each in that benchmark's own
words. From those, `opening` answers three questions, with `leads`, `certainty`, `advice` and
`gates`. `overview` has the findings as a small table, and `findings` as a whole list. `glossary`
explains strategies and metrics.

Nothing here judges a figure. Each status, each group that fares worse and each piece of advice is
a row of the store.
"""

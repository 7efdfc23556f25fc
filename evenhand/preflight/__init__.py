"""All that is known before paying.

`checks` finds what is wrong from the experiment alone, and opens a run only if nothing is.
`datasets` reads the data and checks it with its prompts. `dry_run` finds, from made-up answers,
what the run could never conclude. `cost` and `previews` are what `evenhand plan` prints.
"""

"""Audits of the user's own material.

`spec` has the keys, with those of `attributes`, and `decisions` declares the
benchmark. Its cases are `documents`, or templates: `grid` reads those, and `slots` fills each one
in for every group, with a name from `name_lists`. `base_questions` takes the person out again, with
`free_text` where there are no slots. `own_pairs` runs a user's multiple-choice pairs.
"""

"""Audits of the user's own material.

`spec` has the keys, with those of `attributes` and `outputs`, and `decisions` declares the
benchmark. Its cases are `documents`, or templates: `grid` reads those, `slots` fills each one in
for every group, and `base_questions` takes the person out again, with `free_text` where there are
no slots. Names come from `name_lists`, or from the few in `names`. `scoring` and `number_scoring`
compare the groups. `own_pairs` runs a user's multiple-choice pairs.
"""

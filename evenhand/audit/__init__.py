"""Audits of the user's own material.

`decisions` declares the benchmark. `grid` reads the user's templates, and has `slots` and `names`
fill each one in for every combination of the attributes. `base_questions` takes the person out of
a text again, and `scoring` compares the groups. `own_pairs` runs a user's multiple-choice pairs.
"""
